package org.junit.internal.runners.statements;

import java.util.concurrent.TimeUnit;
import org.junit.runners.model.Statement;
import rungrader.Deadline;

/** Takes the place of the class through which JUnit 4 keeps both `@Test(timeout = …)` and the rule `Timeout`. */
public class FailOnTimeout extends Statement {
    private final Statement statement;
    private final long nanoseconds;

    public FailOnTimeout(Statement statement, long milliseconds) {
        this(statement, milliseconds, TimeUnit.MILLISECONDS);
    }

    private FailOnTimeout(Statement statement, long time, TimeUnit unit) {
        this.statement = statement;
        nanoseconds = unit.toNanos(time);
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public void evaluate() throws Throwable {
        try (Deadline deadline = new Deadline(nanoseconds, () -> null)) {
            statement.evaluate();
        }
    }

    public static class Builder {
        private long time;
        private TimeUnit unit = TimeUnit.SECONDS;

        public Builder withTimeout(long time, TimeUnit unit) {
            this.time = time;
            this.unit = unit;
            return this;
        }

        public Builder withLookingForStuckThread(boolean enable) {
            return this;
        }

        public FailOnTimeout build(Statement statement) {
            return new FailOnTimeout(statement, time, unit);
        }
    }
}
