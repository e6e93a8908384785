package rungrader;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ImportTree;
import com.sun.source.util.SourcePositions;
import java.util.ArrayList;
import java.util.List;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;

/** Removes imports that do not compile and that nothing uses. Editors often add one, and it changes nothing. */
final class BrokenImports {
    /** The file, line and name of each import that was removed from a student's file. */
    final List<Object> removed = new ArrayList<>();
    boolean removedAny;
    private boolean removedStar;

    /** Blanks each import of `source` that has an error and whose name the file does not use. */
    void removeFrom(Source source, CompilationUnitTree unit, Analysis analysis) {
        SourcePositions positions = analysis.trees().getSourcePositions();
        for (ImportTree each : unit.getImports()) {
            String name = each.getQualifiedIdentifier().toString();
            String simpleName = name.substring(name.lastIndexOf('.') + 1);
            int start = (int) positions.getStartPosition(unit, each);
            int end = (int) positions.getEndPosition(unit, each);
            if (!source.simpleNames.contains(simpleName) && hasError(analysis, source, start, end)) {
                source.blank(start, end);
                if (!source.isProvided) {
                    removed.add(List.of(source.name, unit.getLineMap().getLineNumber(start), name));
                }
                removedAny = true;
                removedStar |= simpleName.equals("*");
            }
        }
    }

    /** Returns whether a removed import with a star may have been used, given the analysis without it. */
    boolean mayBeNeeded(Analysis without) {
        return removedStar && without.errors().stream().anyMatch(error -> error.getCode().contains("cant.resolve"));
    }

    private static boolean hasError(Analysis analysis, Source source, int start, int end) {
        for (Diagnostic<? extends JavaFileObject> error : analysis.errors()) {
            boolean inFile = error.getSource() != null && error.getSource().toUri().equals(source.toUri());
            if (inFile && start <= error.getPosition() && error.getPosition() < end) {
                return true;
            }
        }
        return false;
    }
}
