"""The Maven builds of the synthetic projects. All are on Java 8, so that one JDK serves them."""

from textwrap import indent

from agentdebt.demo.domains import Domain

_POM = """\
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
{}</project>
"""
_NAME = """\
  <groupId>org.example</groupId>
  <artifactId>{}</artifactId>
  <version>1-SNAPSHOT</version>
"""
_BUILD = """\
  <properties>
    <maven.compiler.source>1.8</maven.compiler.source>
    <maven.compiler.target>1.8</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>
    <dependency>
      <groupId>{}</groupId>
      <artifactId>{}</artifactId>
      <version>{}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
  <build>
    <sourceDirectory>{domain.production}</sourceDirectory>
    <testSourceDirectory>{domain.tests}</testSourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.2.5</version>
      </plugin>
    </plugins>
  </build>
"""
_MODULES = """\
  <packaging>pom</packaging>
  <modules>
    <module>{}</module>
  </modules>
"""
_JUNIT = {4: ("junit", "junit", "4.13.2"), 5: ("org.junit.jupiter", "junit-jupiter", "5.10.2")}


def poms(domain: Domain) -> dict[str, str]:
    """Return the text of each of a project's POMs, by path. They never change in its history."""
    build = _BUILD.format(*_JUNIT[domain.junit], domain=domain)
    if not domain.module:
        return {"pom.xml": _POM.format(_NAME.format(domain.name) + build)}
    parent = _NAME.format(f"{domain.name}-parent")
    child = f"  <parent>\n{indent(parent, '  ')}  </parent>\n"
    child += f"  <artifactId>{domain.name}-{domain.module}</artifactId>\n"
    return {
        "pom.xml": _POM.format(parent + _MODULES.format(domain.module) + build),
        f"{domain.module}/pom.xml": _POM.format(child),
    }
