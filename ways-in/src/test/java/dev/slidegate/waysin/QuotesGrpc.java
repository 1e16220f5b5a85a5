package dev.slidegate.waysin;

import com.google.protobuf.StringValue;
import io.grpc.BindableService;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;

/** What protoc would generate for a service of two methods. */
final class QuotesGrpc {
  private static final MethodDescriptor.Marshaller<StringValue> TEXT =
      ProtoUtils.marshaller(StringValue.getDefaultInstance());
  static final MethodDescriptor<StringValue, StringValue> GET =
      method("GetQuote", MethodDescriptor.MethodType.UNARY);
  static final MethodDescriptor<StringValue, StringValue> FOLLOW =
      method("Follow", MethodDescriptor.MethodType.BIDI_STREAMING);

  private QuotesGrpc() {}

  private static MethodDescriptor<StringValue, StringValue> method(
      String name, MethodDescriptor.MethodType type) {
    return MethodDescriptor.newBuilder(TEXT, TEXT)
        .setFullMethodName("Quotes/" + name)
        .setType(type)
        .build();
  }

  abstract static class QuotesImplBase implements BindableService {
    public void getQuote(StringValue symbol, StreamObserver<StringValue> response) {
      ServerCalls.asyncUnimplementedUnaryCall(GET, response);
    }

    public StreamObserver<StringValue> follow(StreamObserver<StringValue> responses) {
      return ServerCalls.asyncUnimplementedStreamingCall(FOLLOW, responses);
    }

    @Override
    public final ServerServiceDefinition bindService() {
      return ServerServiceDefinition.builder("Quotes")
          .addMethod(GET, ServerCalls.asyncUnaryCall(this::getQuote))
          .addMethod(FOLLOW, ServerCalls.asyncBidiStreamingCall(this::follow))
          .build();
    }
  }
}
