<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.ubipri</groupId>
    <artifactId>prisec-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../..</relativePath>
  </parent>

  <artifactId>prisec-bench</artifactId>
  <name>PRISEC benchmark mode</name>
  <description>Measures the ciphers on this machine and writes its profile.</description>

  <properties>
    <!-- Benchmark mode warns of a JVM without the optimising compiler. -->
    <argLine>-XX:+UseSerialGC</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.ubipri</groupId>
      <artifactId>prisec-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.ubipri</groupId>
      <artifactId>prisec-tables</artifactId>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
  </dependencies>
</project>
