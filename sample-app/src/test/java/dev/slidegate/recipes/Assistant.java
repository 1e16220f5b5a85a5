package dev.slidegate.recipes;

import dev.slidegate.RateLimited;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.stereotype.Service;
import reactor.core.publisher.Flux;

@Service
class Assistant {
  private final ChatClient chat;

  Assistant(ChatClient.Builder builder) {
    this.chat = builder.build();
  }

  @RateLimited("assistant")
  public ChatResponse ask(String tenant, String prompt) {
    return chat.prompt(prompt).call().chatResponse();
  }

  @RateLimited("assistant")
  public Flux<ChatResponse> stream(String tenant, String prompt) {
    return chat.prompt(prompt).stream().chatResponse();
  }
}
