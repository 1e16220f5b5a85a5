package dev.slidegate.internal.aop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.internal.admission.Registry;
import dev.slidegate.internal.policy.Policy;
import dev.slidegate.support.Contexts;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.data.annotation.Id;
import org.springframework.data.domain.Sort;
import org.springframework.data.keyvalue.repository.KeyValueRepository;
import org.springframework.data.map.repository.config.EnableMapRepositories;

class RepositoriesTest {
  record Book(@Id String title) {}

  @RateLimited(limit = "2/1m")
  interface Books extends KeyValueRepository<Book, String> {
    @RateLimited(limit = "1/1m", key = "#title")
    List<Book> findByTitle(String title);
  }

  @RateLimited(limit = "3/1m", name = "old")
  interface Archive extends KeyValueRepository<Book, String> {}

  @EnableMapRepositories(considerNestedRepositories = true)
  static class Repositories {}

  @Test
  void eachRepositoryHasItsOwnPoliciesAndOverloadsShareOne() {
    Contexts.with("", Repositories.class)
        .run(
            context -> {
              Books books = context.getBean(Books.class);
              Registry registry = context.getBean(Registry.class);
              List<Policy> atStart = List.copyOf(registry.catalogue().all());

              assertThat(Contexts.passing(1, books::findAll)).isOne();
              assertThat(Contexts.passing(5, () -> books.findAll(Sort.unsorted()))).isOne();
              assertThat(Contexts.passing(5, books::count)).isEqualTo(2);
              assertThat(Contexts.passing(5, () -> books.findByTitle("Emma"))).isOne();
              assertThat(Contexts.passing(5, context.getBean(Archive.class)::findAll)).isEqualTo(3);
              assertThat(registry.limiter("Books.findAll").peek("global").remaining()).isZero();
              assertThat(registry.limiter("old.findAll").peek("global").remaining()).isZero();
              assertThat(registry.catalogue().all()).isEqualTo(atStart);
            });
  }
}
