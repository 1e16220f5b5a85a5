package dev.slidegate.sample;

import java.net.URI;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Answers the button on the front page. */
@RestController
class TrafficController {
  private final Crowd crowd;

  TrafficController(Crowd crowd) {
    this.crowd = crowd;
  }

  @PostMapping("/traffic")
  ResponseEntity<String> traffic() {
    crowd.arrive();
    return ResponseEntity.status(HttpStatus.SEE_OTHER)
        .location(URI.create("actuator/slidegate"))
        .body("A simulated crowd is here for five minutes. Watch it at /actuator/slidegate\n");
  }
}
