import com.sun.source.util.JavacTask;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Says what javac makes of files. Each line of the input is `parse` or `compile`, a version, and a
 * file in Base64. Each line of the output has the codes of that file's errors.
 */
class JavacVerdicts {
    public static void main(String[] arguments) throws Exception {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        var files = javac.getStandardFileManager(null, null, null);
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] request = line.split(" ", 3);
            String source = new String(Base64.getDecoder().decode(request[2]), "UTF-8");
            var file = new SimpleJavaFileObject(URI.create("x:/A.java"), JavaFileObject.Kind.SOURCE) {
                public CharSequence getCharContent(boolean lenient) { return source; }
                public boolean isNameCompatible(String name, Kind kind) {
                    return !name.endsWith("-info") || source.contains("module ");
                }
            };
            var said = new DiagnosticCollector<JavaFileObject>();
            var options = List.of("-proc:none", "-Xmaxerrs", "9999", "-source", request[1]);
            var task = (JavacTask) javac.getTask(null, files, said, options, null, List.of(file));
            String codes = "";
            try {
                if (request[0].equals("parse")) task.parse(); else task.analyze();
            } catch (RuntimeException | AssertionError crash) {
                codes = "crashed ";
            }
            for (var each : said.getDiagnostics()) {
                if (each.getKind() == Diagnostic.Kind.ERROR) codes += each.getCode() + " ";
            }
            System.out.println(codes.replace("compiler.err.", ""));
        }
    }
}
