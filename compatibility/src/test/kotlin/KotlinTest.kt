package dev.slidegate.compatibility.kotlin

import dev.slidegate.ManualTimeSource
import dev.slidegate.RateLimitExceededException
import dev.slidegate.RateLimited
import dev.slidegate.WindowRegistry
import dev.slidegate.compatibility.Shop
import java.time.Duration
import kotlinx.coroutines.CoroutineStart
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.awaitility.Awaitility.await
import org.junit.jupiter.api.AfterAll
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance
import org.junit.jupiter.api.Timeout
import org.springframework.web.bind.annotation.GetMapping
import org.springframework.web.bind.annotation.RestController

@JvmInline value class Tenant(val id: String)

open class Reports {
  @RateLimited(limit = "1/1h", key = "#user", fallback = "later")
  open suspend fun render(user: String): String {
    yield()
    return "rendered for $user"
  }

  private suspend fun later(user: String, refusal: RateLimitExceededException): String {
    yield()
    return "$user waits for ${refusal.policies()}"
  }

  @RateLimited(limit = "1/1h") open suspend fun touch() = yield()

  @RateLimited(limit = "1/1h", fallback = "noRows") open fun rows(): Flow<Int> = flowOf(1, 2)

  fun noRows(): Flow<Int> = flowOf(-1)

  @RateLimited(limit = "1/1h", fallback = "noPages")
  open suspend fun pages(): Flow<Int> = flowOf(1, 2)

  suspend fun noPages(): Flow<Int> = flowOf(-1)

  @RateLimited(limit = "1/1h", key = "#p0", fallback = "queued")
  open fun export(tenant: Tenant) = "exported"

  fun queued(tenant: Tenant, refusal: RateLimitExceededException) = "queued ${tenant.id}"

  @RateLimited("paced") open suspend fun paced() = "done"

  @RateLimited("single") open suspend fun forever(): Unit = awaitCancellation()

  @RateLimited("single")
  open fun endless(): Flow<Int> = flow {
    emit(1)
    awaitCancellation()
  }
}

@RestController
open class Handlers {
  @GetMapping("/suspending")
  @RateLimited(limit = "1/1h", key = "header:X-Key")
  open suspend fun suspending() = "ok"

  @GetMapping("/flow")
  @RateLimited(limit = "1/1h", key = "header:X-Key", fallback = "spare")
  open fun flow(): Flow<String> = flowOf("o", "k")

  fun spare(): Flow<String> = flowOf("spare")
}

@Timeout(60)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KotlinTest {
  private val app =
    Shop.start(
      listOf(Reports::class.java, Handlers::class.java, ManualTimeSource::class.java),
      "slidegate.policies.paced.limit=1/1s",
      "slidegate.policies.paced.max-wait=1s",
      "slidegate.policies.single.limit=1 concurrent",
    )
  private val reports = app.getBean(Reports::class.java)

  @AfterAll fun stop() = app.close()

  @Test
  fun aSuspendingFunctionIsLimitedAndHasAFallback(): Unit = runBlocking {
    assertThat(listOf("ann", "ann", "bob").map { reports.render(it) })
      .containsExactly("rendered for ann", "ann waits for [Reports.render]", "rendered for bob")

    reports.touch()
    assertThatThrownBy { runBlocking { reports.touch() } }
      .isInstanceOf(RateLimitExceededException::class.java)
  }

  @Test
  fun eachCollectionOfAFlowIsCharged(): Unit = runBlocking {
    for (numbers in listOf(reports.rows(), reports.pages())) {
      assertThat(numbers.toList() + numbers.toList()).containsExactly(1, 2, -1)
    }
  }

  @Test
  fun aValueClassMayBeAParameter() {
    assertThat(listOf("a", "a", "b").map { reports.export(Tenant(it)) })
      .containsExactly("exported", "queued a", "exported")
  }

  @Test
  fun aCoroutineWaitsWithoutItsThread(): Unit = runBlocking {
    reports.paced()
    val second = async(start = CoroutineStart.UNDISPATCHED) { reports.paced() }
    assertThat(second.isCompleted).isFalse()

    app.getBean(ManualTimeSource::class.java).advance(Duration.ofSeconds(1))

    assertThat(second.await()).isEqualTo("done")
  }

  @Test
  fun cancellingEndsTheCall(): Unit = runBlocking {
    val limiter = app.getBean(WindowRegistry::class.java).limiter("single")
    val inFlight = { limiter.usage("global").rates()[0].used() }

    val call = launch(start = CoroutineStart.UNDISPATCHED) { reports.forever() }
    assertThat(inFlight()).isOne()
    call.cancelAndJoin()
    await().until { inFlight() == 0L }

    assertThat(reports.endless().first()).isOne()
    await().until { inFlight() == 0L }
  }

  @Test
  fun handlersCountByTheRequest() {
    val keys = listOf("a", "a", "b")

    assertThat(keys.map { Shop.get(app, "/suspending", "X-Key", it).statusCode() })
      .containsExactly(200, 429, 200)
    assertThat(keys.map { Shop.get(app, "/flow", "X-Key", it).body() })
      .containsExactly("ok", "spare", "ok")
  }
}
