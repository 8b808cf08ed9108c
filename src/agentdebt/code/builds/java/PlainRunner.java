package agentdebt;

import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Set;

/**
 * The runner for an agent, which prints each failure with its stack.
 *
 * <p>Its arguments are a file of classes, a file that gets a word for each class and test, the number
 * of bytes that the tests may print, and the frameworks.
 */
public final class PlainRunner extends Runner {
    private static final PrintStream OUT = System.out;
    private static final String FRAMEWORKS = "(agentdebt|junit|org\\.junit|org\\.testng|org\\.opentest4j"
            + "|(sun|jdk\\.internal|java\\.lang)\\.reflect)\\..*";
    private static final int MOST_FRAMES = 12;
    private static final int MOST_TOLD = 20;
    private static final int LONGEST_MESSAGE = 2000;

    private final Set<String> underWay = new HashSet<>();
    private final PrintStream tally;
    private String current = "";
    private int failures;

    private PlainRunner(String tally) throws Exception {
        super("/dev/null", "");
        this.tally = new PrintStream(new FileOutputStream(tally), true);
    }

    public static void main(String[] given) throws Exception {
        PrintStream printed = new PrintStream(upTo(Long.parseLong(given[2])), true, "UTF-8");
        System.setOut(printed);
        System.setErr(printed);
        new PlainRunner(given[1])
                .run(Files.readAllLines(Paths.get(given[0])), Arrays.asList(given).subList(3, given.length));
    }

    private static OutputStream upTo(long bytes) {
        return new OutputStream() {
            private long written;

            @Override
            public void write(int one) {
                if (written < bytes) {
                    OUT.write(one);
                } else if (written == bytes && bytes > 0) {
                    OUT.println("\n(The rest of what the tests print is left out.)");
                }
                written++;
            }
        };
    }

    @Override
    synchronized void say(String word, String name, String message) {
        if (word.equals("class")) {
            current = name;
        }
        if (word.equals("began")) {
            underWay.add(name);
        } else if (underWay.remove(name) || !word.equals("passed")) { // A failure comes before the end.
            tally.println(word);
        }
        OUT.flush();
    }

    @Override
    synchronized void failed(String test, Throwable cause) {
        OUT.println("FAILED " + current + (test.isEmpty() ? "" : "#" + named(test)));
        Set<Throwable> told = Collections.newSetFromMap(new IdentityHashMap<>());
        failures++;
        for (Throwable own = cause; failures <= MOST_TOLD && own != null && told.add(own); own = own.getCause()) {
            String message = messageOf(own);
            OUT.println("  " + (own == cause ? "" : "Caused by: ")
                    + message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)));
            Arrays.stream(own.getStackTrace())
                    .filter(frame -> !frame.getClassName().matches(FRAMEWORKS))
                    .limit(MOST_FRAMES)
                    .forEach(frame -> OUT.println("    at " + frame));
        }
        say("failed", named(test), "");
    }
}
