package dev.slidegate.waysin;

import dev.slidegate.RateLimited;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;

@Service
class Thumbnails {
  @Async
  @RateLimited("thumbnails")
  public void render(Runnable drawing) {
    drawing.run();
  }
}
