package agentdebt;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import junit.framework.AssertionFailedError;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestListener;
import junit.framework.TestResult;
import junit.framework.TestSuite;

/** Runs a class's `suite()`, or its tests if it is a `TestCase`, where JUnit 4 is absent. */
final class JUnit3 implements Runner.Framework {
    static Method suiteOf(Class<?> tests) {
        try {
            Method suite = tests.getMethod("suite");
            return Modifier.isStatic(suite.getModifiers()) ? suite : null;
        } catch (NoSuchMethodException none) {
            return null;
        }
    }

    public void run(final Class<?> tests, final Runner report) throws Exception {
        Method suite = suiteOf(tests);
        if (suite == null && !TestCase.class.isAssignableFrom(tests)) {
            return;
        }
        TestResult result = new TestResult();
        result.addListener(new TestListener() {
            public void startTest(Test test) {
                report.began(nameOf(test));
            }

            public void addError(Test test, Throwable cause) {
                report.failed(nameOf(test), cause);
            }

            public void addFailure(Test test, AssertionFailedError cause) {
                report.failed(nameOf(test), cause);
            }

            public void endTest(Test test) {
                report.passed(nameOf(test)); // A failure that came before it counts.
            }

            private String nameOf(Test test) {
                if (!(test instanceof TestCase)) {
                    return "";
                }
                String name = ((TestCase) test).getName();
                return test.getClass() == tests ? "" + name : name + "(" + test.getClass().getName() + ")";
            }
        });
        (suite == null ? new TestSuite(tests) : (Test) suite.invoke(null)).run(result);
    }
}
