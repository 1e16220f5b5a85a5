<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.slidegate</groupId>
    <artifactId>slidegate-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>slidegate-compatibility</artifactId>
  <packaging>pom</packaging>
  <name>Slidegate compatibility</name>
  <description>Applications that run the installed jars. Each module has the libraries of one, and all share src.</description>

  <!-- The slowest first, since they are built side by side. -->
  <modules>
    <module>servlet</module>
    <module>loaded</module>
    <module>gateway</module>
    <module>kotlin</module>
    <module>clients</module>
    <module>webflux</module>
    <module>plain</module>
  </modules>

  <properties>
    <!-- A module names the packages that it compiles beside the shared one. -->
    <app>none</app>
    <slice>none</slice>
    <tests>**/*Test</tests>
    <!-- For what depends on the libraries of a Boot line, and not on the JDK. -->
    <skipOnJdk25>false</skipOnJdk25>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- First, since the next one names an older version. -->
      <dependency>
        <groupId>io.github.resilience4j</groupId>
        <artifactId>resilience4j-bom</artifactId>
        <version>${resilience4j.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.springframework.cloud</groupId>
        <artifactId>spring-cloud-dependencies</artifactId>
        <version>${spring-cloud.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>dev.slidegate</groupId>
      <artifactId>slidegate-spring-boot-starter</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>target/${boot.line}</directory>
    <testSourceDirectory>../src/test/java</testSourceDirectory>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <configuration>
            <forkCount>1</forkCount>
            <includes>
              <include>${tests}</include>
            </includes>
            <failIfNoTests>true</failIfNoTests>
          </configuration>
          <executions>
            <execution>
              <id>default-test</id>
              <configuration>
                <jvm>${java17}</jvm>
              </configuration>
            </execution>
            <execution>
              <id>jdk25</id>
              <goals>
                <goal>test</goal>
              </goals>
              <configuration>
                <jvm>${java25}</jvm>
                <skip>${skipOnJdk25}</skip>
                <reportNameSuffix>jdk25</reportNameSuffix>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <testIncludes>
            <include>dev/slidegate/compatibility/*.java</include>
            <include>dev/slidegate/compatibility/${app}/*.java</include>
            <include>dev/slidegate/compatibility/${slice}/*.java</include>
          </testIncludes>
        </configuration>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <configuration>
          <java>
            <includes>
              <include>src/test/java/**/*.java</include>
            </includes>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>boot4</id>
      <activation>
        <activeByDefault>true</activeByDefault>
      </activation>
      <properties>
        <boot.line>boot4</boot.line>
        <spring-cloud.version>2026.0.0</spring-cloud.version>
      </properties>
    </profile>
    <profile>
      <id>boot3</id>
      <properties>
        <boot.line>boot3</boot.line>
        <spring-boot.version>3.5.16</spring-boot.version>
        <spring-cloud.version>2025.0.0</spring-cloud.version>
      </properties>
    </profile>
  </profiles>
</project>
