package dev.slidegate.compatibility.boot3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.compatibility.servlet.Books;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest;
import org.springframework.context.annotation.Import;
import org.springframework.test.web.servlet.assertj.MockMvcTester;

@WebMvcTest
@Import(Books.class)
class SliceTest {
  @Test
  void aSliceAppliesTheLimits(@Autowired MockMvcTester mvc) {
    assertThat(mvc.get().uri("/annotated")).hasStatusOk();
    assertThat(mvc.get().uri("/annotated")).hasStatus(429);
  }
}
