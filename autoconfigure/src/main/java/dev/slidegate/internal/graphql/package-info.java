/** Gives a GraphQL field the keys of its request, and answers a refusal as that field's error. */
@NullMarked
package dev.slidegate.internal.graphql;

import org.jspecify.annotations.NullMarked;
