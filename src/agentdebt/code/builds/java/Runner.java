package agentdebt;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;

/**
 * Runs test classes with whichever frameworks the project has, and reports to `runner.py`.
 *
 * <p>Its orders are a file with a key and then a class on each line. It deletes that file before it
 * loads any of the project, and signs each line of its report with the key. So a test that writes to
 * the report, which is a pipe, cannot add to it.
 */
public class Runner {
    /** Runs the tests of a class that belong to one framework, if it has any. */
    interface Framework {
        void run(Class<?> tests, Runner report) throws Exception;
    }

    private static final Properties SETTINGS = (Properties) System.getProperties().clone(); // Tests change them.

    private final MessageDigest digest = MessageDigest.getInstance("SHA-256");
    private final OutputStream report;
    private final String key;
    private final List<Framework> frameworks = new ArrayList<>();
    private volatile String owner = ""; // follows the name of a nested class's test
    private int lines;

    Runner(String file, String key) throws Exception {
        this.report = new FileOutputStream(file, true);
        this.key = key;
    }

    public static void main(String[] files) throws Exception {
        List<String> orders = Files.readAllLines(Paths.get(files[0]));
        Files.delete(Paths.get(files[0]));
        Runner runner = new Runner(files[1], orders.get(0));
        // Some suites print gigabytes.
        PrintStream nowhere = new PrintStream(new FileOutputStream("/dev/null"));
        System.setOut(nowhere);
        System.setErr(nowhere);
        runner.run(orders.subList(1, orders.size()), Arrays.asList(files).subList(2, files.length));
    }

    /** Runs the classes with the frameworks of these names, and then ends the JVM. */
    final void run(List<String> classes, List<String> frameworkNames) throws Exception {
        loadProperties();
        for (String name : frameworkNames) {
            frameworks.add((Framework) Class.forName(name).getDeclaredConstructor().newInstance());
        }
        for (String name : classes) {
            say("class", name, "");
            try {
                Class<?> tests = Class.forName(name, false, Runner.class.getClassLoader());
                owner = "";
                runClass(tests);
                runNested(tests);
            } catch (Throwable cause) {
                failed("", cause);
            }
            Thread.interrupted();
        }
        say("done", "", "");
        Runtime.getRuntime().halt(0); // Threads and hooks that the tests left would keep it alive.
    }

    private void runClass(Class<?> tests) {
        for (Framework framework : frameworks) {
            try {
                if (!Modifier.isAbstract(tests.getModifiers())) {
                    framework.run(tests, this);
                }
            } catch (Throwable cause) {
                failed("", cause);
            }
        }
    }

    /** Runs the static classes within a class that Surefire's patterns select. */
    private void runNested(Class<?> outer) {
        Class<?>[] members = outer.getDeclaredClasses();
        Arrays.sort(members, Comparator.comparing(Class::getName));
        for (Class<?> own : members) {
            String file = own.getName().replace('.', '/') + ".class";
            if (Modifier.isStatic(own.getModifiers()) && file.matches(SETTINGS.getProperty("agentdebt.suite", ""))) {
                owner = "(" + own.getName() + ")";
                runClass(own);
            }
            runNested(own);
        }
    }

    /** Sets the properties of Surefire's `systemPropertiesFile`, which all others override. */
    private static void loadProperties() {
        Properties listed = new Properties();
        try (InputStream file = Files.newInputStream(Paths.get(System.getProperty("agentdebt.properties", "/dev/null")))) {
            listed.load(file);
        } catch (IOException absent) { // Surefire too goes on without it.
            return;
        }
        listed.forEach(System.getProperties()::putIfAbsent);
    }

    /** Returns Surefire's `groups` or `excludedGroups`. */
    static String[] groups(String setting) {
        String listed = SETTINGS.getProperty("agentdebt." + setting, "").trim();
        return listed.isEmpty() ? new String[0] : listed.split("\\s*,\\s*");
    }

    void began(String test) {
        say("began", named(test), "");
    }

    void passed(String test) {
        say("passed", named(test), "");
    }

    void skipped(String test) {
        say("skipped", named(test), "");
    }

    /** Reports a failure. An empty name stands for the whole class. */
    void failed(String test, Throwable cause) {
        say("failed", named(test), messageOf(cause));
    }

    final String named(String test) {
        return test.isEmpty() ? "" : test + owner;
    }

    static String messageOf(Throwable cause) {
        try {
            return String.valueOf(cause);
        } catch (Throwable unprintable) { // The message is the project's code too.
            return cause.getClass().getName();
        }
    }

    synchronized void say(String word, String name, String message) {
        String line = word + " " + encoded(startOf(name)) + " " + encoded(startOf(message));
        String signature = encoded(digest.digest(bytes(lines++ + " " + line + " " + key)));
        try {
            report.write(bytes("\n" + signature + " " + line + "\n"));
        } catch (IOException unheard) {
            Runtime.getRuntime().halt(1);
        }
    }

    private static byte[] startOf(String text) {
        return bytes(text.substring(0, Math.min(text.length(), 1000)));
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    private static String encoded(byte[] content) {
        return Base64.getEncoder().encodeToString(content);
    }
}
