import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import net.sourceforge.pmd.cli.commands.internal.PmdRootCommand;
import picocli.CommandLine;

/**
 * Runs PMD's command again and again in one JVM, for `jvm.py`.
 *
 * <p>Its standard input is a listening socket. Each connection brings a command's arguments, with
 * zero bytes between them. It gets the command's output, and then its exit status as a byte. The JVM
 * ends with the process whose number it is given, and after a command that fails, which may have
 * left anything behind.
 */
public class SharedPmd {
    public static void main(String[] owner) throws IOException {
        System.setProperty("picocli.disable.closures", "true"); // as PMD's own command does
        ProcessHandle.of(Long.parseLong(owner[0])).orElseThrow().onExit().thenRun(SharedPmd::end);
        try (ServerSocketChannel listener = (ServerSocketChannel) System.inheritedChannel()) {
            int status = 0;
            while (status == 0) {
                try (SocketChannel job = listener.accept()) {
                    String asked = new String(Channels.newInputStream(job).readAllBytes(), StandardCharsets.UTF_8);
                    ByteArrayOutputStream output = new ByteArrayOutputStream();
                    System.setOut(new PrintStream(output));
                    CommandLine command = new CommandLine(new PmdRootCommand());
                    status = command.setCaseInsensitiveEnumValuesAllowed(true).execute(asked.split("\0"));
                    output.write(status);
                    output.writeTo(Channels.newOutputStream(job));
                }
            }
        } finally {
            end();
        }
    }

    private static void end() {
        Runtime.getRuntime().halt(0);
    }
}
