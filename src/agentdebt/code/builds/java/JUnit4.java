package agentdebt;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import junit.framework.TestCase;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Runs tests of JUnit 4 and 3. It uses only what JUnit 4.0 had, and so has no `@Override`. */
final class JUnit4 implements Runner.Framework {
    public void run(final Class<?> tests, final Runner report) {
        if (!hasTests(tests) || isExcluded(tests.getAnnotations())) {
            return;
        }
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            public void testStarted(Description test) {
                report.began(nameOf(test));
            }

            public void testFailure(Failure failure) {
                report.failed(nameOf(failure.getDescription()), failure.getException());
            }

            public void testAssumptionFailure(Failure failure) {
                report.skipped(nameOf(failure.getDescription()));
            }

            public void testFinished(Description test) {
                report.passed(nameOf(test)); // A failure or a skip that came before it counts.
            }

            private String nameOf(Description test) {
                String name = test.getDisplayName().replace("(" + tests.getName() + ")", "");
                return test.isSuite() || name.equals("initializationError") ? "" : name;
            }
        });
        Request request = Request.aClass(tests);
        core.run(Runner.groups("excludedGroups").length == 0 ? request : request.filterWith(new Filter() {
            public boolean shouldRun(Description test) {
                for (Method method : tests.getMethods()) {
                    if (test.getDisplayName().startsWith(method.getName() + "(")) {
                        return !isExcluded(method.getAnnotations());
                    }
                }
                return true;
            }

            public String describe() {
                return "outside the excluded groups";
            }
        }));
    }

    private static boolean hasTests(Class<?> tests) {
        for (Method method : tests.getMethods()) {
            if (method.isAnnotationPresent(Test.class)) {
                return true;
            }
        }
        return tests.isAnnotationPresent(RunWith.class)
                || TestCase.class.isAssignableFrom(tests)
                || JUnit3.suiteOf(tests) != null;
    }

    private static boolean isExcluded(Annotation[] annotations) {
        for (String group : Runner.groups("excludedGroups")) {
            for (Annotation own : annotations) {
                if (own.annotationType().getSimpleName().equals("Category") && own.toString().contains(group)) {
                    return true;
                }
            }
        }
        return false;
    }
}
