package agentdebt;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.RepositoryUtils;
import org.apache.maven.artifact.versioning.ComparableVersion;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.repository.MirrorSelector;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.repository.WorkspaceReader;
import org.eclipse.aether.repository.WorkspaceRepository;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.VersionRangeRequest;
import org.eclipse.aether.transfer.AbstractTransferListener;
import org.eclipse.aether.transfer.ArtifactNotFoundException;
import org.eclipse.aether.transfer.MetadataNotFoundException;
import org.eclipse.aether.transfer.TransferEvent;
import org.eclipse.aether.version.Version;

/**
 * Tells Maven where the artifacts of an old build are found today: a module in its output folder, a
 * snapshot in its release, and everything else in the user's mirror.
 */
@Named("ide") // the name under which Maven asks a reader before any repository
@Singleton
public class Artifacts implements WorkspaceReader {
    private final WorkspaceRepository repository = new WorkspaceRepository("agentdebt");
    @Inject private RepositorySystem system;
    private MavenSession session;
    private List<RemoteRepository> own;

    void serve(MavenSession session) {
        this.session = session;
        own = RepositoryUtils.toRepos(session.getRequest().getRemoteRepositories());
        DefaultRepositorySystemSession settings =
                (DefaultRepositorySystemSession) session.getRepositorySession();
        MirrorSelector mirrors = settings.getMirrorSelector();
        settings.setMirrorSelector(named -> mirrorOf(named, mirrors));
        settings.setTransferListener(new AbstractTransferListener() {
            @Override
            public void transferFailed(TransferEvent event) {
                Exception cause = event.getException();
                boolean isAbsent = cause instanceof ArtifactNotFoundException
                        || cause instanceof MetadataNotFoundException
                        || event.getResource().getResourceName().contains("SNAPSHOT");
                if (!isAbsent) {
                    System.out.println("agentdebt: download failed: " + cause.getMessage());
                }
            }
        });
    }

    /** Sends a repository that only a POM names to Central's mirror. Most of them are long gone. */
    private RemoteRepository mirrorOf(RemoteRepository named, MirrorSelector mirrors) {
        RemoteRepository mirror = mirrors.getMirror(named);
        if (named.getProtocol().equals("file")
                || own.stream().anyMatch(user -> user.getUrl().equals(named.getUrl()))) {
            return null;
        }
        if (mirror != null && !mirror.isBlocked()) {
            return mirror;
        }
        String address = org.apache.maven.repository.RepositorySystem.DEFAULT_REMOTE_REPO_URL;
        RemoteRepository central = own.stream()
                .filter(user -> user.getId().equals("central"))
                .findFirst()
                .orElse(new RemoteRepository.Builder("central", "default", address).build());
        mirror = mirrors.getMirror(central);
        return mirror == null ? central : mirror;
    }

    @Override
    public File findArtifact(Artifact wanted) {
        List<MavenProject> modules = session.getAllProjects();
        for (MavenProject module : modules == null ? new ArrayList<MavenProject>() : modules) {
            if (module.getGroupId().equals(wanted.getGroupId())
                    && module.getArtifactId().equals(wanted.getArtifactId())
                    && module.getVersion().equals(wanted.getBaseVersion())) {
                return fileOf(module, wanted);
            }
        }
        return wanted.isSnapshot() ? releaseOf(wanted) : null;
    }

    private static File fileOf(MavenProject module, Artifact wanted) {
        if (wanted.getExtension().equals("pom")) {
            return module.getFile();
        }
        return new File(wanted.getClassifier().equals("tests")
                ? module.getBuild().getTestOutputDirectory()
                : module.getBuild().getOutputDirectory());
    }

    /**
     * Returns the release that a snapshot became, or else the last one before it. Those that the
     * project had used by then go first, if `maven.py` has listed them.
     */
    private File releaseOf(Artifact snapshot) {
        String release = snapshot.getBaseVersion().replace("-SNAPSHOT", "");
        File file = download(snapshot.setVersion(release));
        if (file != null) {
            return file;
        }
        System.out.println("agentdebt: never released: " + snapshot.getArtifactId());
        List<String> used = Arrays.asList(System.getProperty("agentdebt.used", "").split(","));
        try {
            VersionRangeRequest all = new VersionRangeRequest(snapshot.setVersion("[0,)"), own, null);
            Artifact last = null;
            Artifact lastUsed = null;
            for (Version version :
                    system.resolveVersionRange(session.getRepositorySession(), all).getVersions()) {
                Artifact known = snapshot.setVersion(version.toString());
                ComparableVersion number = new ComparableVersion(known.getVersion());
                if (!known.isSnapshot() && number.compareTo(new ComparableVersion(release)) <= 0) {
                    last = known;
                    lastUsed = used.contains(known.getArtifactId() + ":" + version) ? known : lastUsed;
                }
            }
            return last == null ? null : download(lastUsed == null ? last : lastUsed);
        } catch (RepositoryException none) {
            return null;
        }
    }

    private File download(Artifact artifact) {
        try {
            ArtifactRequest request = new ArtifactRequest(artifact, own, null);
            return system.resolveArtifact(session.getRepositorySession(), request).getArtifact().getFile();
        } catch (RepositoryException absent) {
            return null;
        }
    }

    @Override
    public List<String> findVersions(Artifact artifact) {
        return Collections.emptyList();
    }

    @Override
    public WorkspaceRepository getRepository() {
        return repository;
    }
}
