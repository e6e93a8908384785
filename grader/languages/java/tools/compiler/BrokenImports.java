package rungrader;

import com.sun.source.tree.ImportTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Removes imports that do not compile and that nothing uses. Editors often add one, and it changes nothing. */
final class BrokenImports extends UnitScanner {
    /** The file, line and name of each import that was removed from a student's file. */
    final List<Object> removed = new ArrayList<>();
    private boolean removedAny;
    private boolean removedStar;

    BrokenImports(Analysis analysis) {
        super(analysis);
    }

    /** Returns the analysis without such imports, or the original one if a removed import with a star may be needed. */
    Analysis removeAll(MemoryFileManager files) throws IOException {
        if (!analysis.hasSyntaxErrors && !analysis.errors().isEmpty()) {
            scanAll();
        }
        Analysis without = removedAny ? Analysis.typed(files, analysis.sources) : analysis;
        boolean lacksName = without.errors().stream().anyMatch(error -> error.getCode().contains("cant.resolve"));
        return removedStar && lacksName ? analysis : without;
    }

    /** Blanks an import that has an error, if the file does not use its name. */
    @Override
    public Void visitImport(ImportTree node, Void nothing) {
        String name = node.getQualifiedIdentifier().toString();
        String simpleName = name.substring(name.lastIndexOf('.') + 1);
        boolean hasError = analysis.errors().stream()
                .filter(error -> error.getSource() != null && error.getSource().toUri().equals(source.toUri()))
                .anyMatch(error -> start(node) <= error.getPosition() && error.getPosition() < end(node));
        if (hasError && !source.simpleNames.contains(simpleName)) {
            source.blank(start(node), end(node));
            if (!source.isProvided) {
                removed.add(List.of(source.name, startLine(node), name));
            }
            removedAny = true;
            removedStar |= simpleName.equals("*");
        }
        return null;
    }
}
