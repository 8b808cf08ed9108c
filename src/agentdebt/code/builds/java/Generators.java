package agentdebt;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import javax.inject.Inject;
import javax.inject.Named;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.internal.LifecycleExecutionPlanCalculator;
import org.apache.maven.lifecycle.internal.MojoExecutor;
import org.apache.maven.lifecycle.internal.ProjectIndex;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.descriptor.MojoDescriptor;
import org.apache.maven.plugin.version.DefaultPluginVersionRequest;
import org.apache.maven.plugin.version.PluginVersionResolver;
import org.apache.maven.project.MavenProject;

/** Runs the plugins that generate a module's sources and resources. One that fails is passed over. */
@Named
public class Generators {
    private static final List<String> PHASES = Arrays.asList(
            "validate", "initialize", "generate-sources", "process-sources", "generate-resources",
            "process-resources", "generate-test-sources", "process-test-sources",
            "generate-test-resources", "process-test-resources");
    // These check, rewrite, package or publish. They are not even downloaded.
    private static final Pattern NO_GENERATOR = Pattern.compile(
            "^maven-(compiler|surefire|failsafe|jar|war|source|javadoc|site|install|deploy|release|gpg"
            + "|clean|assembly|shade|bundle|enforcer|toolchains|remote-resources|scm|invoker|plugin)-"
            + "|checkstyle|pmd|findbugs|spotbugs|-rat-|licen[sc]e|format|fmt|spotless|prettier|sort"
            + "|jacoco|cobertura|clover|clirr|japicmp|revapi|animal-sniffer|buildnumber|git|nexus"
            + "|frontend|docker|flatten|moditect|proguard|cyclonedx|spdx|versions|gradle|modernizer");

    @Inject private PluginVersionResolver versions;
    @Inject private BuildPluginManager plugins;
    @Inject private LifecycleExecutionPlanCalculator planner;
    @Inject private MojoExecutor executor;

    /** Runs the generators in the order of their phases, and returns what went wrong. */
    List<String> run(MavenSession session, MavenProject module) {
        List<String> problems = new ArrayList<>();
        List<MojoExecution> steps = new ArrayList<>();
        for (Plugin plugin : module.getBuildPlugins()) {
            try {
                if (!NO_GENERATOR.matcher(plugin.getArtifactId()).find()) {
                    addSteps(session, module, plugin, steps);
                }
            } catch (Exception | LinkageError dead) {
                problems.add(plugin.getArtifactId() + ": " + dead.getMessage());
            }
        }
        steps.sort(Comparator.comparing(step -> PHASES.indexOf(step.getLifecyclePhase())));
        for (MojoExecution step : steps) {
            try {
                planner.setupMojoExecution(session, module, step);
                executor.execute(
                        session, Collections.singletonList(step), new ProjectIndex(session.getProjects()));
            } catch (Exception | LinkageError failed) {
                problems.add(step.getArtifactId() + ": " + failed.getMessage());
            }
        }
        return problems;
    }

    private void addSteps(MavenSession session, MavenProject module, Plugin plugin, List<MojoExecution> steps)
            throws Exception {
        for (PluginExecution execution : plugin.getExecutions()) {
            String phase = execution.getPhase();
            boolean copiesResources = execution.getId().matches("default-(testR|r)esources");
            if (copiesResources || phase != null && !PHASES.contains(phase)) {
                continue;
            }
            if (plugin.getVersion() == null) {
                plugin.setVersion(
                        versions.resolve(new DefaultPluginVersionRequest(plugin, session)).getVersion());
            }
            for (String goal : execution.getGoals()) {
                MojoDescriptor mojo = plugins.getMojoDescriptor(
                        plugin, goal, module.getRemotePluginRepositories(), session.getRepositorySession());
                MojoExecution step = new MojoExecution(mojo, execution.getId());
                step.setLifecyclePhase(phase == null ? mojo.getPhase() : phase);
                if (PHASES.contains(step.getLifecyclePhase())) {
                    steps.add(step);
                }
            }
        }
    }
}
