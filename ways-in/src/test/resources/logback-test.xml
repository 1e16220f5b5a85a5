<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%level %logger{0}: %message%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.slidegate" level="INFO"/>
  <logger name="kafka" level="OFF"/>
  <logger name="org.apache.kafka" level="OFF"/>
  <logger name="org.apache.activemq" level="OFF"/>
  <logger name="state.change" level="OFF"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
