import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.sonar.duplications.DuplicationsException;
import org.sonar.duplications.block.Block;
import org.sonar.duplications.block.BlockChunker;
import org.sonar.duplications.block.ByteArray;
import org.sonar.duplications.detector.suffixtree.SuffixTreeCloneDetectionAlgorithm;
import org.sonar.duplications.index.CloneGroup;
import org.sonar.duplications.index.CloneIndex;
import org.sonar.duplications.index.ClonePart;
import org.sonar.duplications.index.MemoryCloneIndex;
import org.sonar.duplications.java.JavaStatementBuilder;
import org.sonar.duplications.java.JavaTokenProducer;
import org.sonar.duplications.statement.Statement;
import org.sonar.duplications.statement.StatementChunker;
import org.sonar.duplications.token.TokenChunker;

/** Answers each line of its input with = and JSON, from SonarQube's own search for copies. */
class Duplicates {
    // These three are constants of SonarQube's scanner.
    static final int STATEMENTS_PER_BLOCK = 10, MOST_GROUPS = 100, MOST_COPIES = 100;
    static final TokenChunker TOKENS = JavaTokenProducer.build();
    static final StatementChunker STATEMENTS = JavaStatementBuilder.build();

    public static void main(String[] arguments) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split("\t");
            String answer = words[0].equals("blocks") ? blocks(Path.of(words[1])) : copies(words);
            System.out.println("=" + answer);
        }
    }

    /** Lists the hash, first line and last line of each of a file's blocks; null if it cannot. */
    static String blocks(Path file) throws Exception {
        String source = new String(Files.readAllBytes(file)).replaceFirst("^\uFEFF", "");
        List<Statement> statements;
        try {
            statements = STATEMENTS.chunk(TOKENS.chunk(source));
        } catch (DuplicationsException | StackOverflowError error) {
            return "null";
        }
        var listed = new StringJoiner(",", "[", "]");
        for (Block block : new BlockChunker(STATEMENTS_PER_BLOCK).chunk("", statements)) {
            String hash = block.getBlockHash().toHexString();
            listed.add("[\"" + hash + "\"," + block.getStartLine() + "," + block.getEndLine() + "]");
        }
        return listed.toString();
    }

    /**
     * Lists the first and last block of each copied stretch of a file. Its hashes are the word after
     * the command, and each further word has another file's, with a dash for a gap.
     */
    static String copies(String[] words) {
        CloneIndex others = new MemoryCloneIndex();
        for (int number = 2; number < words.length; number++) {
            numbered(words[number], "other " + number).forEach(others::insert);
        }
        List<CloneGroup> groups = SuffixTreeCloneDetectionAlgorithm.detect(others, numbered(words[1], ""));
        var listed = new StringJoiner(",", "[", "]");
        for (CloneGroup group : groups.subList(0, Math.min(groups.size(), MOST_GROUPS))) {
            var own = group.getCloneParts().stream().filter(part -> part.getResourceId().isEmpty());
            for (ClonePart part : own.limit(1 + MOST_COPIES).toList()) {
                listed.add("[" + part.getStartLine() + "," + part.getEndLine() + "]");
            }
        }
        return listed.toString();
    }

    /** Makes blocks whose line is their place in the list. */
    static List<Block> numbered(String listed, String file) {
        List<Block> blocks = new ArrayList<>();
        String[] hashes = listed.split(" ");
        for (int at = 0; at < hashes.length; at++) {
            if (!hashes[at].equals("-")) {
                var block = Block.builder().setResourceId(file).setBlockHash(new ByteArray(hashes[at]));
                blocks.add(block.setIndexInFile(at).setLines(at, at).build());
            }
        }
        return blocks;
    }
}
