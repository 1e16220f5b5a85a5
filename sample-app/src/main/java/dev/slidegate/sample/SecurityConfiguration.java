package dev.slidegate.sample;

import java.util.Set;
import java.util.stream.Stream;
import org.springframework.boot.security.autoconfigure.actuate.web.servlet.EndpointRequest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.authentication.configuration.AuthenticationConfiguration;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.crypto.bcrypt.BCryptPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.security.provisioning.InMemoryUserDetailsManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.access.AccessDeniedHandler;
import org.springframework.security.web.access.AccessDeniedHandlerImpl;
import org.springframework.security.web.csrf.CsrfException;
import org.springframework.security.web.util.matcher.AndRequestMatcher;
import org.springframework.security.web.util.matcher.RequestMatcher;

/** Ordinary Spring Security. Nothing here knows of Slidegate, and no filter order is set. */
@Configuration(proxyBeanMethods = false)
class SecurityConfiguration {

  @Bean
  SecurityFilterChain security(HttpSecurity http) {
    return http.authorizeHttpRequests(
            requests ->
                requests.requestMatchers("/account/**").authenticated().anyRequest().permitAll())
        .httpBasic(Customizer.withDefaults())
        .formLogin(form -> form.loginPage("/login").defaultSuccessUrl("/account"))
        .logout(logout -> logout.logoutSuccessUrl("/"))
        .exceptionHandling(errors -> errors.accessDeniedHandler(expiredFormsBackToLogin()))
        .csrf(
            csrf ->
                csrf.ignoringRequestMatchers("/api/**", "/traffic")
                    .ignoringRequestMatchers(actuatorWithoutBrowser()))
        .build();
  }

  /** A form that outlived its session has a token that no longer counts. */
  private static AccessDeniedHandler expiredFormsBackToLogin() {
    AccessDeniedHandler others = new AccessDeniedHandlerImpl();
    return (request, response, denied) -> {
      if (denied instanceof CsrfException
          && Set.of("/login", "/logout").contains(request.getServletPath())) {
        response.sendRedirect(request.getContextPath() + "/login?expired");
      } else {
        others.handle(request, response, denied);
      }
    };
  }

  /** Lets curl write to the actuator with no CSRF token. A browser's write always has an Origin. */
  private static RequestMatcher actuatorWithoutBrowser() {
    return new AndRequestMatcher(
        EndpointRequest.toAnyEndpoint(), request -> request.getHeader(HttpHeaders.ORIGIN) == null);
  }

  @Bean
  PasswordEncoder passwordEncoder() {
    return new BCryptPasswordEncoder(6);
  }

  @Bean
  UserDetailsService users(PasswordEncoder encoder) {
    return new InMemoryUserDetailsManager(
        Stream.of("reader", "writer")
            .map(name -> User.withUsername(name).password(encoder.encode("password")).build())
            .toList());
  }

  @Bean
  AuthenticationManager passwords(AuthenticationConfiguration configuration) {
    return configuration.getAuthenticationManager();
  }
}
