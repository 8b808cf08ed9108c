package agentdebt;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Runs javac again and again in one JVM, for `javac.py`.
 *
 * <p>A byte on the first pipe announces a request: a file of strings that each end with a zero byte.
 * They are the encoding, the class path, the processor path, the number of options, the options, and
 * the sources. The answer goes to the second pipe, as lines of a word and of fields in Base64, the
 * last of which is `done`.
 */
public final class Compiler {
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    private static OutputStream answer;

    public static void main(String[] paths) throws IOException {
        answer = new BufferedOutputStream(new FileOutputStream(paths[2]));
        try (InputStream signals = new FileInputStream(paths[1])) {
            while (signals.read() >= 0) {
                String request = new String(Files.readAllBytes(Paths.get(paths[0])), StandardCharsets.UTF_8);
                Path scratch = Files.createTempDirectory("javac");
                try {
                    compile(Arrays.asList(request.split("\0")), scratch);
                } catch (RuntimeException | StackOverflowError | AssertionError crash) {
                    say("crash", crash);
                }
                for (Path made : listed(scratch)) {
                    Files.delete(made);
                }
                say("done");
                answer.flush();
            }
        }
    }

    private static void compile(List<String> request, Path scratch) throws IOException {
        int firstSource = 4 + Integer.parseInt(request.get(3));
        Path output = Files.createDirectory(scratch.resolve("classes"));
        Path generated = Files.createDirectory(scratch.resolve("generated"));
        DiagnosticCollector<JavaFileObject> said = new DiagnosticCollector<>();
        Map<Path, String> origins = new HashMap<>();
        StringWriter printed = new StringWriter();
        boolean succeeded;
        // As under Maven, a byte that the encoding lacks stops nothing.
        try (StandardJavaFileManager files =
                JAVAC.getStandardFileManager(unmappable -> { }, Locale.ROOT, Charset.forName(request.get(0)))) {
            files.setLocation(StandardLocation.CLASS_OUTPUT, Collections.singleton(output.toFile()));
            files.setLocation(StandardLocation.SOURCE_OUTPUT, Collections.singleton(generated.toFile()));
            files.setLocation(StandardLocation.SOURCE_PATH, new ArrayList<File>());
            files.setLocation(StandardLocation.CLASS_PATH, entriesOf(request.get(1)));
            if (!request.get(2).isEmpty()) {
                files.setLocation(StandardLocation.ANNOTATION_PROCESSOR_PATH, entriesOf(request.get(2)));
            }
            succeeded = JAVAC.getTask(
                    printed,
                    noting(origins, files),
                    said,
                    request.subList(4, firstSource),
                    null,
                    files.getJavaFileObjectsFromStrings(request.subList(firstSource, request.size()))).call();
        }
        if (succeeded) {
            for (Path made : listed(output)) {
                if (Files.isRegularFile(made)) {
                    say("file", origins.getOrDefault(made, ""), output.relativize(made), Files.readAllBytes(made));
                }
            }
            return;
        }
        boolean isExplained = false;
        for (Diagnostic<? extends JavaFileObject> one : said.getDiagnostics()) {
            if (one.getKind() == Diagnostic.Kind.ERROR) {
                String source = one.getSource() == null ? "" : one.getSource().getName();
                say("error", source, one.getLineNumber(), one.getCode(), one.getMessage(Locale.ROOT));
                isExplained = true;
            }
        }
        if (!isExplained) {
            say("crash", printed);
        }
    }

    private static List<File> entriesOf(String path) {
        return Stream.of(path.split(File.pathSeparator)).map(File::new).collect(Collectors.toList());
    }

    /** Returns a file manager that notes which source each class file comes from. */
    private static JavaFileManager noting(Map<Path, String> origins, JavaFileManager files) {
        return new ForwardingJavaFileManager<JavaFileManager>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location place, String name, JavaFileObject.Kind kind, FileObject source) throws IOException {
                JavaFileObject made = super.getJavaFileForOutput(place, name, kind, source);
                if (source != null) {
                    origins.put(Paths.get(made.toUri()), source.getName());
                }
                return made;
            }
        };
    }

    /** Returns all that a folder holds and then the folder, each entry before the one that holds it. */
    private static List<Path> listed(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.sorted(Comparator.reverseOrder()).collect(Collectors.toList());
        }
    }

    private static void say(String word, Object... fields) throws IOException {
        answer.write(word.getBytes(StandardCharsets.UTF_8));
        for (Object field : fields) {
            answer.write(' ');
            answer.write(Base64.getEncoder().encode(
                    field instanceof byte[] ? (byte[]) field : field.toString().getBytes(StandardCharsets.UTF_8)));
        }
        answer.write('\n');
    }
}
