package dev.slidegate.waysin;

import com.google.protobuf.StringValue;
import dev.slidegate.RateLimited;
import io.grpc.stub.StreamObserver;
import org.springframework.stereotype.Service;

@Service
class QuoteService extends QuotesGrpc.QuotesImplBase {
  @Override
  @RateLimited("quotes")
  public void getQuote(StringValue symbol, StreamObserver<StringValue> response) {
    response.onNext(StringValue.of(symbol.getValue() + " is at 42"));
    response.onCompleted();
  }
}
