package agentdebt;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.model.Profile;
import org.apache.maven.model.Resource;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.DependencyResolutionResult;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.repository.WorkspaceReader;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;

/**
 * A Maven extension that generates each module's sources, and writes down its folders, libraries and
 * settings for `description.py`. Nothing else of the build is run.
 */
@Named
@Singleton
public class Describe extends AbstractMavenLifecycleParticipant {
    @Inject @Named("ide") private WorkspaceReader artifacts;
    @Inject private Generators generators;
    @Inject private ProjectDependenciesResolver resolver;
    @Inject private RepositorySystem system;
    private MavenSession session;

    @Override
    public void afterSessionStart(MavenSession session) {
        this.session = session;
        ((Artifacts) artifacts).serve(session);
    }

    @Override
    public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
        Xpp3Dom build = new Xpp3Dom("build");
        for (MavenProject module : session.getProjects()) {
            if (!module.getPackaging().equals("pom")) {
                session.setCurrentProject(module);
                describe(module, add(build, "module", null));
            }
            module.getBuild().setPlugins(new ArrayList<>());
        }
        try {
            Files.write(
                    Paths.get(System.getProperty("agentdebt.description")),
                    build.toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            throw new MavenExecutionException(error.toString(), error);
        }
    }

    private void describe(MavenProject module, Xpp3Dom into) {
        generators.run(session, module).forEach(problem -> add(into, "problem", problem));
        add(into, "folder", module.getBasedir());
        Xpp3Dom main = add(into, "main", null);
        add(main, "output", module.getBuild().getOutputDirectory());
        module.getCompileSourceRoots().forEach(root -> add(main, "root", root));
        module.getResources().forEach(resource -> addResource(main, resource));
        Xpp3Dom test = add(into, "test", null);
        add(test, "output", module.getBuild().getTestOutputDirectory());
        module.getTestCompileSourceRoots().forEach(root -> add(test, "root", root));
        module.getTestResources().forEach(resource -> addResource(test, resource));

        Map<String, String> versions = addLibraries(module, into);
        addProcessors(module, addSettings(module, "compiler", "compile", main), versions, into);
        addProcessors(module, addSettings(module, "compiler", "testCompile", test), versions, into);
        addSettings(module, "surefire", "test", add(into, "surefire", null));
        addSettings(module, "enforcer", "enforce", add(into, "enforcer", null));
        addProperties(module, into);
        try {
            addGiven(into);
            addFilters(module, into);
        } catch (IOException | IllegalArgumentException unread) {
            add(into, "problem", unread);
        }
    }

    private static void addResource(Xpp3Dom into, Resource resource) {
        Xpp3Dom node = add(into, "resource", null);
        add(node, "directory", resource.getDirectory());
        add(node, "targetPath", resource.getTargetPath());
        add(node, "filtering", resource.isFiltering());
        resource.getIncludes().forEach(glob -> add(node, "include", glob));
        resource.getExcludes().forEach(glob -> add(node, "exclude", glob));
    }

    /** Adds the libraries that can be had, and returns the known versions by `group:name`. */
    private Map<String, String> addLibraries(MavenProject module, Xpp3Dom into) {
        DependencyResolutionResult result;
        try {
            result = resolver.resolve(
                    new DefaultDependencyResolutionRequest(module, session.getRepositorySession()));
        } catch (DependencyResolutionException incomplete) {
            add(into, "problem", incomplete.getMessage());
            result = incomplete.getResult();
        }
        Map<String, String> versions = new HashMap<>();
        for (Dependency library : result.getResolvedDependencies()) {
            addLibrary(into, "library", library.getArtifact()).setAttribute("scope", library.getScope());
            versions.put(nameOf(library.getArtifact()), library.getArtifact().getVersion());
        }
        // Surefire brings JUnit 5's launcher and engine itself, in the versions that the project uses.
        String[][] companions = {
            {"org.junit.platform:junit-platform-commons", "org.junit.platform:junit-platform-launcher"},
            {"org.junit.jupiter:junit-jupiter-api", "org.junit.jupiter:junit-jupiter-engine"},
        };
        for (String[] pair : companions) {
            if (versions.containsKey(pair[0]) && !versions.containsKey(pair[1])) {
                for (Artifact jar : resolve(module, pair[1] + ":" + versions.get(pair[0]), into)) {
                    addLibrary(into, "library", jar).setAttribute("scope", "test");
                }
            }
        }
        if (module.getDependencyManagement() != null) {
            module.getDependencyManagement().getDependencies().forEach(managed -> versions.putIfAbsent(
                    managed.getGroupId() + ":" + managed.getArtifactId(), managed.getVersion()));
        }
        return versions;
    }

    private void addProcessors(
            MavenProject module, List<Xpp3Dom> settings, Map<String, String> versions, Xpp3Dom into) {
        for (Xpp3Dom own : settings) {
            Xpp3Dom paths = own.getChild("annotationProcessorPaths");
            for (Xpp3Dom path : paths == null ? new Xpp3Dom[0] : paths.getChildren()) {
                String name = text(path, "groupId", "") + ":" + text(path, "artifactId", "");
                String version = text(path, "version", versions.get(name));
                resolve(module, name + ":" + version, into).forEach(jar -> addLibrary(own, "processor", jar));
            }
        }
    }

    private List<Artifact> resolve(MavenProject module, String coordinates, Xpp3Dom problems) {
        List<Artifact> jars = new ArrayList<>();
        try {
            CollectRequest wanted = new CollectRequest(
                    new Dependency(new DefaultArtifact(coordinates), "runtime"),
                    module.getRemoteProjectRepositories());
            DependencyRequest request = new DependencyRequest(wanted, null);
            for (ArtifactResult found :
                    system.resolveDependencies(session.getRepositorySession(), request).getArtifactResults()) {
                jars.add(found.getArtifact());
            }
        } catch (RepositoryException | IllegalArgumentException absent) {
            add(problems, "problem", absent.getMessage());
        }
        return jars;
    }

    /** Adds the configuration of each execution of a plugin's goal, and returns them. */
    private static List<Xpp3Dom> addSettings(MavenProject module, String name, String goal, Xpp3Dom into) {
        List<Xpp3Dom> added = new ArrayList<>();
        Plugin plugin = module.getPlugin("org.apache.maven.plugins:maven-" + name + "-plugin");
        for (PluginExecution execution : plugin == null ? new ArrayList<PluginExecution>() : plugin.getExecutions()) {
            if (execution.getGoals().contains(goal) && !"none".equals(execution.getPhase())) {
                Xpp3Dom given = (Xpp3Dom) execution.getConfiguration();
                Xpp3Dom settings = given == null ? new Xpp3Dom("settings") : new Xpp3Dom(given, "settings");
                settings.setAttribute("id", execution.getId());
                settings.setAttribute("phase", Objects.toString(execution.getPhase(), ""));
                into.addChild(settings);
                added.add(settings);
            }
        }
        return added;
    }

    private void addProperties(MavenProject module, Xpp3Dom into) {
        Properties all = new Properties();
        all.putAll(module.getProperties());
        for (Profile users : session.getRequest().getProfiles()) { // These may be passwords.
            all.keySet().removeAll(users.getProperties().keySet());
        }
        for (String prefix : new String[] {"project.", "pom."}) {
            all.put(prefix + "groupId", module.getGroupId());
            all.put(prefix + "artifactId", module.getArtifactId());
            all.put(prefix + "version", module.getVersion());
            all.put(prefix + "name", module.getName());
            all.put(prefix + "description", Objects.toString(module.getDescription(), ""));
            all.put(prefix + "url", Objects.toString(module.getUrl(), ""));
            if (module.getModel().getParent() != null) {
                all.put(prefix + "parent.artifactId", module.getModel().getParent().getArtifactId());
                all.put(prefix + "parent.version", module.getModel().getParent().getVersion());
            }
        }
        all.put("basedir", module.getBasedir().toString());
        all.put("project.basedir", module.getBasedir().toString());
        all.put("project.build.directory", module.getBuild().getDirectory());
        all.put("project.build.outputDirectory", module.getBuild().getOutputDirectory());
        all.put("project.build.testOutputDirectory", module.getBuild().getTestOutputDirectory());
        all.put("project.build.finalName", module.getBuild().getFinalName());
        all.put("settings.localRepository", session.getLocalRepository().getBasedir());
        addAll(into, "property", all);
    }

    /** Adds the properties of `maven.config`. The rest of the command line is ours or the user's. */
    private void addGiven(Xpp3Dom into) throws IOException {
        Path config = new File(session.getRequest().getMultiModuleProjectDirectory(), ".mvn/maven.config").toPath();
        Properties given = new Properties();
        for (String line : Files.exists(config) ? Files.readAllLines(config) : new ArrayList<String>()) {
            if (line.startsWith("-D")) {
                String[] parts = line.substring(2).split("=", 2);
                given.put(parts[0], parts.length == 1 ? "true" : parts[1]);
            }
        }
        addAll(into, "given", given);
    }

    private static void addFilters(MavenProject module, Xpp3Dom into) throws IOException {
        for (String name : module.getBuild().getFilters()) {
            try (InputStream file = Files.newInputStream(module.getBasedir().toPath().resolve(name))) {
                Properties filter = new Properties();
                filter.load(file);
                addAll(into, "filter", filter);
            }
        }
    }

    private static void addAll(Xpp3Dom into, String kind, Properties all) {
        for (String name : all.stringPropertyNames()) {
            add(into, kind, all.getProperty(name)).setAttribute("name", printable(name));
        }
    }

    private static Xpp3Dom addLibrary(Xpp3Dom into, String kind, Artifact jar) {
        Xpp3Dom node = add(into, kind, jar.getFile());
        node.setAttribute("name", nameOf(jar));
        return node;
    }

    private static String nameOf(Artifact artifact) {
        return artifact.getGroupId() + ":" + artifact.getArtifactId();
    }

    private static String text(Xpp3Dom parent, String name, String otherwise) {
        return parent.getChild(name) == null ? otherwise : parent.getChild(name).getValue();
    }

    private static Xpp3Dom add(Xpp3Dom parent, String name, Object value) {
        Xpp3Dom child = new Xpp3Dom(name);
        child.setValue(value == null ? null : printable(value.toString()));
        parent.addChild(child);
        return child;
    }

    private static String printable(String text) {
        return text.replaceAll("[\\p{Cntrl}\\x{FFFE}\\x{FFFF}&&[^\\t\\n]]", " ");
    }
}
