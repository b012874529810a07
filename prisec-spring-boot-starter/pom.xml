<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.ubipri</groupId>
    <artifactId>prisec-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>prisec-spring-boot-starter</artifactId>
  <name>PRISEC Spring Boot starter</name>
  <description>Auto-configuration of PRISEC for Spring Boot 4 and 3.5.</description>

  <properties>
    <spring-boot.version>${spring-boot-4.version}</spring-boot.version>
    <spring-boot-4.version>4.2.0</spring-boot-4.version>
    <spring-boot-3.version>3.5.16</spring-boot-3.version>
    <other-boot.artifact>org.springframework.boot:spring-boot-actuator</other-boot.artifact>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.ubipri</groupId>
      <artifactId>prisec-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.ubipri</groupId>
      <artifactId>prisec-coap</artifactId>
      <optional>true</optional>
    </dependency>
    <!-- Provided, since Gradle would raise an application's Boot 3 to the version named here. -->
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter</artifactId>
      <version>${spring-boot.version}</version>
      <scope>provided</scope>
    </dependency>
    <!-- Boot 4 moved HealthIndicator, so one jar is compiled against both of its homes. -->
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-health</artifactId>
      <version>${spring-boot-4.version}</version>
      <optional>true</optional>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-actuator</artifactId>
      <version>${spring-boot-3.version}</version>
      <optional>true</optional>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Health carries these annotations, and the compiler warns if it cannot find them. -->
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-annotations</artifactId>
      <version>${jackson-annotations.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <version>1.18.0</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-test</artifactId>
      <version>${spring-boot.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>2.23.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>3.1.8</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.ubipri</groupId>
      <artifactId>prisec-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.4.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <!-- Boot binds records by the names of their parameters. -->
          <parameters>true</parameters>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.springframework.boot</groupId>
              <artifactId>spring-boot-configuration-processor</artifactId>
              <version>${spring-boot-4.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>org.ubipri.prisec.spring</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <classpathDependencyExcludes>${other-boot.artifact}</classpathDependencyExcludes>
          <!-- The starter refuses the build's own prisec.* properties as misspelt settings. -->
          <promoteUserPropertiesToSystemProperties>false</promoteUserPropertiesToSystemProperties>
          <systemPropertyVariables combine.self="override">
            <expected.boot>${spring-boot.version}</expected.boot>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- For "surefire:test" alone, so that the classes compiled for Boot 4 run on Boot 3. -->
    <profile>
      <id>boot3</id>
      <properties>
        <spring-boot.version>${spring-boot-3.version}</spring-boot.version>
        <other-boot.artifact>org.springframework.boot:spring-boot-health</other-boot.artifact>
      </properties>
    </profile>
  </profiles>
</project>
