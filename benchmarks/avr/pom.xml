<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.ubipri</groupId>
    <artifactId>prisec-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>prisec-bench-avr</artifactId>
  <name>PRISEC benchmarks on the ATmega328P</name>
  <description>Builds firmware, runs it in simavr and reads its report. For the prisec command; not public API.</description>

  <dependencies>
    <dependency>
      <groupId>org.ubipri</groupId>
      <artifactId>prisec-bench</artifactId>
    </dependency>
    <dependency>
      <groupId>org.ubipri</groupId>
      <artifactId>prisec-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <!-- The firmware is compiled on the user's machine, so its source ships in the jar. -->
      <resource>
        <directory>../../prisec-device</directory>
        <targetPath>org/ubipri/prisec/avr/device</targetPath>
        <includes>
          <include>bench/*</include>
          <include>src/prisec_ciphers.h</include>
          <include>src/crypto/*</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
