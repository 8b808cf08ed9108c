package agentdebt;

import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** A module's production code or its tests, which `Commands` compiles whenever they have changed. */
final class Target {
    private static final int MOST_ERRORS = 30;

    /** The path of each source, by the name of its class. */
    final Map<String, String> classes = new TreeMap<>();

    private final int number;
    private final List<File> sources = new ArrayList<>();
    private String stamp; // a hash of all that the classes were made from
    private String errors;
    private boolean isTold;

    Target(int number) {
        this.number = number;
        List<String> roots = all("sources");
        for (int at = 0; at < roots.size(); at += 2) {
            String root = roots.get(at);
            selected(root, roots.get(at + 1)).forEach((name, file) -> {
                if (name.endsWith(".java") && !file.endsWith("module-info.java") && Files.exists(file)) {
                    classes.put(name.replaceFirst("\\.java$", "").replace('/', '.'), root + name);
                    sources.add(file.toFile());
                }
            });
        }
    }

    String one(String setting) {
        return Commands.BUILD.getProperty(number + "." + setting);
    }

    /** Returns a setting that is a list, each item of which ends with a zero byte. */
    List<String> all(String setting) {
        List<String> items = Arrays.asList(one(setting).split("\0", -1));
        return new ArrayList<>(items.subList(0, items.size() - 1));
    }

    Map<String, String> named(String setting) {
        Map<String, String> values = new HashMap<>();
        List<String> items = all(setting);
        for (int at = 0; at < items.size(); at += 2) {
            values.put(items.get(at), items.get(at + 1));
        }
        return values;
    }

    boolean isOfTests() {
        return one("suite") != null;
    }

    List<String> suite() {
        Pattern suite = Pattern.compile(one("suite"));
        return classes.keySet().stream()
                .filter(name -> suite.matcher(name.replace('.', '/') + ".class").matches())
                .collect(Collectors.toList());
    }

    List<Target> needs() {
        return all("needs").stream().map(own -> Commands.TARGETS.get(Integer.parseInt(own))).collect(Collectors.toList());
    }

    Path output() {
        return Paths.get(one("classes"));
    }

    /**
     * Brings the classes up to date, and tells whether they can be used. Tests can be even if some do
     * not compile, as in verification.
     */
    boolean build() throws Exception {
        for (Target needed : stamp == null ? needs() : new ArrayList<Target>()) {
            if (!needed.build()) {
                return false;
            }
        }
        if (stamp == null) {
            refresh();
        }
        return isOfTests() || tellErrors();
    }

    /** Prints the compiler's errors unless that is done, and tells whether there are none. */
    boolean tellErrors() {
        System.out.print(isTold ? "" : errors);
        isTold = true;
        return errors.isEmpty();
    }

    private void refresh() throws Exception {
        Map<String, byte[]> resources = resources();
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        needs().forEach(needed -> digest.update(bytes(needed.stamp)));
        Map<String, byte[]> read = new TreeMap<>(resources);
        for (File source : sources) {
            read.put(source.getPath(), Files.readAllBytes(source.toPath()));
        }
        read.forEach((name, content) -> {
            digest.update(bytes(name + "\0" + content.length + "\0"));
            digest.update(content);
        });
        stamp = Base64.getEncoder().encodeToString(digest.digest());
        Path note = Paths.get(output() + ".compiled");
        String noted = Files.exists(note) ? new String(Files.readAllBytes(note), StandardCharsets.UTF_8) : "";
        if (noted.startsWith(stamp) && Files.exists(output())) {
            errors = noted.substring(stamp.length());
            return;
        }
        Files.deleteIfExists(note);
        errors = compileWhatCompiles();
        for (Map.Entry<String, byte[]> resource : resources.entrySet()) {
            Path file = output().resolve(resource.getKey()).normalize();
            if (file.startsWith(output()) && !Files.exists(file)) {
                Files.createDirectories(file.getParent());
                Files.write(file, resource.getValue());
            }
        }
        Files.write(note, bytes(stamp + errors));
    }

    /** Compiles the sources, and tests again without those that have errors. Returns the errors. */
    private String compileWhatCompiles() throws IOException {
        List<File> left = sources.stream().distinct().collect(Collectors.toList());
        List<String> said = new ArrayList<>();
        for (int before = -1; left.size() != before && (before < 0 || isOfTests()); ) {
            before = left.size();
            for (Diagnostic<? extends JavaFileObject> one : compile(new ArrayList<>(left))) {
                if (one.getKind() == Diagnostic.Kind.ERROR) {
                    said.add(one + "\n");
                    left.removeIf(file -> one.getSource() != null && one.getSource().getName().equals(file.getPath()));
                }
            }
        }
        String count = said.isEmpty() ? "" : said.size() + (said.size() == 1 ? " error\n" : " errors\n");
        return String.join("", said.subList(0, Math.min(said.size(), MOST_ERRORS))) + count;
    }

    private List<Diagnostic<? extends JavaFileObject>> compile(List<File> files) throws IOException {
        Commands.emptied(output());
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        DiagnosticCollector<JavaFileObject> said = new DiagnosticCollector<>();
        // As under Maven, a byte that the encoding lacks stops nothing.
        try (StandardJavaFileManager manager =
                javac.getStandardFileManager(unmappable -> { }, Locale.ROOT, Charset.forName(one("encoding")))) {
            Path generated = Commands.emptied(Paths.get(output() + ".generated"));
            List<File> classPath = filesOf("classPath");
            classPath.add(0, output().toFile());
            manager.setLocation(StandardLocation.CLASS_OUTPUT, Arrays.asList(output().toFile()));
            manager.setLocation(StandardLocation.SOURCE_OUTPUT, Arrays.asList(generated.toFile()));
            manager.setLocation(StandardLocation.SOURCE_PATH, new ArrayList<File>());
            manager.setLocation(StandardLocation.CLASS_PATH, classPath);
            if (!filesOf("processorPath").isEmpty()) {
                manager.setLocation(StandardLocation.ANNOTATION_PROCESSOR_PATH, filesOf("processorPath"));
            }
            boolean well = files.isEmpty()
                    || javac.getTask(null, manager, said, all("javac"), null, manager.getJavaFileObjectsFromFiles(files)).call();
            if (!well && said.getDiagnostics().stream().noneMatch(one -> one.getKind() == Diagnostic.Kind.ERROR)) {
                throw new IOException("the compiler crashed");
            }
        }
        return said.getDiagnostics();
    }

    /** Returns the files that Maven would copy to the output, by their paths in it. */
    private Map<String, byte[]> resources() throws IOException {
        Map<String, byte[]> found = new TreeMap<>();
        List<String> sets = all("resources");
        for (int at = 0; at < sets.size(); at += 4) {
            for (Map.Entry<String, Path> own : selected(sets.get(at), sets.get(at + 1)).entrySet()) {
                if (Files.isRegularFile(own.getValue())) {
                    byte[] content = Files.readAllBytes(own.getValue());
                    String name = Paths.get(sets.get(at + 2), own.getKey()).normalize().toString();
                    if (Boolean.parseBoolean(sets.get(at + 3))) {
                        found.put(name, filtered(content));
                    } else {
                        found.putIfAbsent(name, content);
                    }
                }
            }
        }
        return found;
    }

    private byte[] filtered(byte[] content) {
        Map<String, String> properties = named("properties");
        // In this encoding each byte is a letter, so all but the placeholders stays as it is.
        Charset asItIs = StandardCharsets.ISO_8859_1;
        Matcher found = Pattern.compile(Commands.BUILD.getProperty("placeholder")).matcher(new String(content, asItIs));
        StringBuffer result = new StringBuffer();
        while (found.find()) {
            String value = properties.getOrDefault(found.group(found.group(1) == null ? 2 : 1), found.group());
            found.appendReplacement(result, Matcher.quoteReplacement(new String(bytes(value), asItIs)));
        }
        return found.appendTail(result).toString().getBytes(asItIs);
    }

    private List<File> filesOf(String setting) {
        return all(setting).stream().map(File::new).collect(Collectors.toList());
    }

    private static Map<String, Path> selected(String folder, String expression) {
        Pattern wanted = Pattern.compile(expression);
        Map<String, Path> found = new TreeMap<>();
        Commands.FILES.subMap(folder, folder + Character.MAX_VALUE).forEach((path, file) -> {
            if (wanted.matcher(path.substring(folder.length())).matches()) {
                found.put(path.substring(folder.length()), file);
            }
        });
        return found;
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }
}
