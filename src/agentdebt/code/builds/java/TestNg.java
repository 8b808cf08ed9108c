package agentdebt;

import java.lang.reflect.Method;
import java.util.Arrays;
import org.testng.ITestNGListener;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;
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
            public void onTestStart(ITestResult test) {
                report.began(nameOf(test));
            }

            public void onTestSuccess(ITestResult test) {
                report.passed(nameOf(test));
            }

            public void onTestFailure(ITestResult test) {
                report.failed(nameOf(test), test.getThrowable());
            }

            public void onTestSkipped(ITestResult test) {
                report.skipped(nameOf(test));
            }

            public void onConfigurationFailure(ITestResult setUp) {
                report.failed("", setUp.getThrowable());
            }
        });
        testng.run();
    }

    private static String nameOf(ITestResult test) {
        Object[] given = test.getParameters();
        return test.getMethod().getMethodName() + (given.length == 0 ? "" : Arrays.deepToString(given));
    }

    private static boolean hasTests(Class<?> tests) {
        for (Method method : tests.getMethods()) {
            if (method.isAnnotationPresent(Test.class) || method.getDeclaringClass().isAnnotationPresent(Test.class)) {
                return true;
            }
        }
        return false;
    }
}
