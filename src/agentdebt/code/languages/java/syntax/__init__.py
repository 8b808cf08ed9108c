"""Java's syntax from 1.0 to 25, by chapters 3 and 19 of its specification.

The grammar, tree-sitter-java, refuses some Java and accepts much that is not. So this recognizer
says whether a file is Java, and rewrites one that is into forms that the grammar knows. It builds
no tree. Each of `cursor`, `types`, `expressions`, `statements` and `declarations` extends the last.
"""
