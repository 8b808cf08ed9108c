package agentdebt;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.testng.ITestNGListener;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Runs the tests of TestNG. */
final class TestNg implements Runner.Framework {
    public void run(Class<?> tests, final Runner report) {
        if (!hasTests(tests)) {
            return;
        }
        TestNG testng = new TestNG(false);
        testng.setVerbose(0);
        testng.setTestClasses(new Class<?>[] {tests});
        if (Runner.groups("groups").length > 0) {
            testng.setGroups(String.join(",", Runner.groups("groups")));
        }
        if (Runner.groups("excludedGroups").length > 0) {
            testng.setExcludedGroups(String.join(",", Runner.groups("excludedGroups")));
        }
        testng.addListener((ITestNGListener) new TestListenerAdapter() {
            private final Map<String, Integer> counts = new HashMap<>();
            private final Map<ITestResult, String> names = new IdentityHashMap<>();

            public void onTestStart(ITestResult test) {
                report.began(numbered(test));
            }

            public void onTestSuccess(ITestResult test) {
                report.passed(numbered(test));
            }

            public void onTestFailure(ITestResult test) {
                report.failed(numbered(test), test.getThrowable());
            }

            public void onTestSkipped(ITestResult test) {
                report.skipped(numbered(test));
            }

            public void onConfigurationFailure(ITestResult setUp) {
                report.failed("", setUp.getThrowable());
            }

            /** Tells apart the rows of data that have one name. */
            private synchronized String numbered(ITestResult test) {
                return names.computeIfAbsent(test, unnamed -> {
                    String name = nameOf(test);
                    int count = counts.merge(name, 1, Integer::sum);
                    return count == 1 ? name : name + " " + count;
                });
            }
        });
        testng.run();
    }

    /** Returns a test's name with its arguments. What an object says of itself may be the patch's. */
    private static String nameOf(ITestResult test) {
        List<String> given = new ArrayList<>();
        for (Object own : test.getParameters()) {
            boolean isPlain = own == null || own instanceof String || own instanceof Class
                    || own instanceof Boolean || own instanceof Character
                    || own instanceof Number && own.getClass().getName().startsWith("java.");
            given.add(isPlain ? String.valueOf(own) : own instanceof Enum ? ((Enum<?>) own).name() : "_");
        }
        return test.getMethod().getMethodName() + (given.isEmpty() ? "" : given);
    }

    private static boolean hasTests(Class<?> tests) {
        for (Class<?> own = tests; own != null; own = own.getSuperclass()) {
            // TestNG runs methods that are not public too, and those of interfaces.
            if (own.isAnnotationPresent(Test.class) || declaresTests(own.getDeclaredMethods())) {
                return true;
            }
        }
        return declaresTests(tests.getMethods());
    }

    private static boolean declaresTests(Method[] methods) {
        return Arrays.stream(methods)
                .anyMatch(own -> own.isAnnotationPresent(Test.class) || own.isAnnotationPresent(Factory.class));
    }
}
