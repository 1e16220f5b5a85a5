package dev.slidegate.sample;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Starts the sample. */
@SpringBootApplication(proxyBeanMethods = false)
public class BookshopApplication {
  public static void main(String[] args) {
    SpringApplication.run(BookshopApplication.class, args);
  }
}
