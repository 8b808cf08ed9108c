import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.compiler.IProblem;
import org.eclipse.jdt.core.dom.*;

/**
 * Runs CK, and lists in syntax.csv the files that its parser cannot read in full, and those that
 * hold only annotation types. CK says nothing of either: it measures whatever it could make out.
 */
class CkSyntax {
    public static void main(String[] arguments) throws Exception {
        com.github.mauricioaniche.ck.Runner.main(arguments);
        List<String> rows = new ArrayList<>(List.of("file,verdict"));
        try (var paths = Files.walk(Path.of(arguments[0]))) {
            for (Path file : paths.filter(Files::isRegularFile).sorted().toList()) {
                CompilationUnit unit = parse(new String(Files.readAllBytes(file)));
                List<?> types = unit.types();
                String cell = '"' + file.toString().replace("\"", "\"\"") + '"';
                if (Arrays.stream(unit.getProblems()).anyMatch(IProblem::isError) || hasRecord(unit)) {
                    rows.add(cell + ",misread");
                } else if (types.stream().allMatch(AnnotationTypeDeclaration.class::isInstance)) {
                    rows.add(cell + ",classless");
                }
            }
        }
        Files.write(Path.of(arguments[4], "syntax.csv"), rows);
    }

    static CompilationUnit parse(String source) {
        Map<String, String> options = JavaCore.getOptions();
        JavaCore.setComplianceOptions(JavaCore.VERSION_11, options);
        ASTParser parser = ASTParser.newParser(AST.JLS11);
        parser.setCompilerOptions(options);
        parser.setSource(source.replaceFirst("^\uFEFF", "").toCharArray());
        return (CompilationUnit) parser.createAST(null);
    }

    /** To Java 11, `record Point(int x) {}` is a valid method. */
    static boolean hasRecord(CompilationUnit unit) {
        boolean[] found = {false};
        unit.accept(new ASTVisitor() {
            @Override
            public boolean visit(MethodDeclaration method) {
                found[0] |= "record".equals(String.valueOf(method.getReturnType2()));
                return true;
            }
        });
        return found[0];
    }
}
