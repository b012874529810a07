<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.ubipri</groupId>
    <artifactId>prisec-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>prisec-native</artifactId>
  <name>PRISEC native</name>
  <description>Crypto++ and tuned cipher kernels, bound by JNA.</description>

  <properties>
    <!-- Ciphers and allocation are tested as the optimising compiler leaves them. -->
    <argLine>-XX:+UseSerialGC</argLine>
    <!-- auto: build the library if the tools are there; required: fail if not; off: skip it. -->
    <prisec.native>auto</prisec.native>
    <!-- Platforms to cross-compile and pack beside this machine's: aarch64,armhf -->
    <prisec.native.targets />
    <prisec.native.werror>OFF</prisec.native.werror>
    <!-- The jar plugin does not notice that a library has been taken out. -->
    <maven.jar.forceCreation>true</maven.jar.forceCreation>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.ubipri</groupId>
      <artifactId>prisec-core</artifactId>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna-jpms</artifactId>
    </dependency>
    <dependency>
      <groupId>org.ubipri</groupId>
      <artifactId>prisec-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Elsewhere the jar has no library, and says so when it is asked for one. -->
    <profile>
      <id>linux</id>
      <activation>
        <os>
          <name>Linux</name>
        </os>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>libraries</id>
                <phase>compile</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${project.basedir}/scripts/pack-libraries</executable>
                  <arguments>
                    <argument>${prisec.native}</argument>
                    <argument>host,${prisec.native.targets}</argument>
                    <argument>${project.build.outputDirectory}</argument>
                    <argument>-DPRISEC_WERROR=${prisec.native.werror}</argument>
                  </arguments>
                  <environmentVariables>
                    <JAVA_HOME>${java.home}</JAVA_HOME>
                  </environmentVariables>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <profile>
      <id>lint</id>
      <properties>
        <prisec.native.werror>ON</prisec.native.werror>
      </properties>
    </profile>
  </profiles>
</project>
