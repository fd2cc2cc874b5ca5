<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names the peer, so that Maven fetches it; java runs Runner.java from source. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>clustercar</groupId>
  <artifactId>carrot2-runner</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.carrot2</groupId>
      <artifactId>carrot2-core</artifactId>
      <version>${carrot2.version}</version>
    </dependency>
  </dependencies>
</project>
