/** Lets the listeners of Kafka, JMS and AMQP wait for their turn without losing a message. */
@NullMarked
package dev.slidegate.internal.messaging;

import org.jspecify.annotations.NullMarked;
