package dev.slidegate.sample;

import dev.slidegate.RateLimited;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.AuthenticationException;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** Checks a password sent as JSON. Only wrong ones use up the limit. */
@RestController
class LoginController {
  private final AuthenticationManager passwords;

  record Credentials(@Nullable String username, @Nullable String password) {}

  LoginController(AuthenticationManager passwords) {
    this.passwords = passwords;
  }

  @PostMapping("/api/login")
  @RateLimited("json-login")
  ResponseEntity<Void> login(@RequestBody Credentials credentials) {
    try {
      passwords.authenticate(
          UsernamePasswordAuthenticationToken.unauthenticated(
              credentials.username(), credentials.password()));
      return ResponseEntity.noContent().build();
    } catch (AuthenticationException e) {
      return ResponseEntity.status(HttpStatus.UNAUTHORIZED).build();
    }
  }
}
