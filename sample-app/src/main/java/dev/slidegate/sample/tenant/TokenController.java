package dev.slidegate.sample.tenant;

import java.time.Duration;
import java.time.Instant;
import org.springframework.security.oauth2.jose.jws.MacAlgorithm;
import org.springframework.security.oauth2.jwt.JwsHeader;
import org.springframework.security.oauth2.jwt.JwtClaimsSet;
import org.springframework.security.oauth2.jwt.JwtEncoder;
import org.springframework.security.oauth2.jwt.JwtEncoderParameters;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Plays the identity provider, and gives anyone a token for any tenant. */
@RestController
class TokenController {
  private final JwtEncoder encoder;

  TokenController(JwtEncoder encoder) {
    this.encoder = encoder;
  }

  @PostMapping("/api/token")
  String token(@RequestParam String tenant, @RequestParam(defaultValue = "reader") String user) {
    JwtClaimsSet claims =
        JwtClaimsSet.builder()
            .subject(user)
            .claim("tenant", tenant)
            .expiresAt(Instant.now().plus(Duration.ofHours(1)))
            .build();
    JwsHeader header = JwsHeader.with(MacAlgorithm.HS256).build();
    return encoder.encode(JwtEncoderParameters.from(header, claims)).getTokenValue();
  }
}
