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
        for (Annotation own : annotations) {
            if (own.annotationType().getName().equals("org.junit.experimental.categories.Category")) {
                try {
                    return isExcluded((Class<?>[]) own.annotationType().getMethod("value").invoke(own));
                } catch (ReflectiveOperationException impossible) {
                    throw new IllegalStateException(impossible);
                }
            }
        }
        return false;
    }

    /** Tells whether one of the categories is an excluded one, or extends one. */
    private static boolean isExcluded(Class<?>... categories) {
        for (Class<?> own : categories) {
            for (String group : own == null ? new String[0] : Runner.groups("excludedGroups")) {
                if (("." + own.getName()).endsWith("." + group)) {
                    return true;
                }
            }
            if (own != null && (isExcluded(own.getInterfaces()) || isExcluded(own.getSuperclass()))) {
                return true;
            }
        }
        return false;
    }
}
