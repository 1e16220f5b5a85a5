package dev.slidegate.sample;

import dev.slidegate.RateLimited;
import java.security.Principal;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.ModelAndView;

/** What a signed-in customer can do. */
@RestController
class AccountController {

  @GetMapping("/account")
  String account(Principal user) {
    return "Signed in as " + user.getName();
  }

  @GetMapping(path = "/account", produces = "text/html")
  ModelAndView page(Principal user) {
    return new ModelAndView("account", "name", user.getName());
  }

  @GetMapping("/login")
  ModelAndView login() {
    return new ModelAndView("login");
  }

  @GetMapping(path = "/account/export", produces = "text/csv")
  @RateLimited(value = "export", cost = "#rows")
  String export(@RequestParam int rows) {
    return IntStream.rangeClosed(1, rows)
        .mapToObj(order -> order + ",shipped\n")
        .collect(Collectors.joining("", "order,state\n", ""));
  }
}
