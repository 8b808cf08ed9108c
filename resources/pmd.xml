<?xml version="1.0" encoding="UTF-8"?>
<ruleset name="agentdebt" xmlns="http://pmd.sourceforge.net/ruleset/2.0.0">
  <description>PMD's own default for Java, unchanged, so that counts compare with other studies.</description>
  <rule ref="rulesets/java/quickstart.xml"/>
</ruleset>
