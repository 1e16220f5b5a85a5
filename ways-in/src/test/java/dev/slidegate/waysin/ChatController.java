package dev.slidegate.waysin;

import dev.slidegate.RateLimited;
import org.springframework.messaging.handler.annotation.MessageMapping;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.stereotype.Controller;

@Controller
class ChatController {
  @MessageMapping("/chat")
  @SendTo("/topic/chat")
  @RateLimited("chat")
  public String say(String text) {
    return text;
  }
}
