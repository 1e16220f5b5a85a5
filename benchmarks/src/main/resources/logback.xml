<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <!-- Standard output is for results. -->
    <target>System.err</target>
    <encoder>
      <pattern>%level %logger{0}: %message%n</pattern>
    </encoder>
  </appender>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
