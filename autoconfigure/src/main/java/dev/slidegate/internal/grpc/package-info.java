/** Gives a gRPC call its keys, and answers a refusal with a status. */
@NullMarked
package dev.slidegate.internal.grpc;

import org.jspecify.annotations.NullMarked;
