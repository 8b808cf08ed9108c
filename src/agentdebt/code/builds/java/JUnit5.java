package agentdebt;

import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs tests on the JUnit Platform. Older ones are left to `JUnit4`, which needs no engine. */
final class JUnit5 implements Runner.Framework {
    private Launcher launcher;

    public void run(final Class<?> tests, final Runner report) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(tests))
                .filters(EngineFilter.excludeEngines("junit-vintage"));
        if (Runner.groups("groups").length > 0) {
            request.filters(TagFilter.includeTags(Runner.groups("groups")));
        }
        if (Runner.groups("excludedGroups").length > 0) {
            request.filters(TagFilter.excludeTags(Runner.groups("excludedGroups")));
        }
        if (launcher == null) {
            launcher = LauncherFactory.create();
        }
        launcher.execute(request.build(), new TestExecutionListener() {
            public void executionStarted(TestIdentifier test) {
                if (test.isTest()) {
                    report.began(nameOf(test));
                }
            }

            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                    report.failed(test.isTest() ? nameOf(test) : "", result.getThrowable().orElse(null));
                } else if (test.isTest() && result.getStatus() == TestExecutionResult.Status.ABORTED) {
                    report.skipped(nameOf(test));
                } else if (test.isTest()) {
                    report.passed(nameOf(test));
                }
            }

            /** Returns the method's name. A display name may differ from run to run. */
            private String nameOf(TestIdentifier test) {
                String name = test.getLegacyReportingName().replace("()", "");
                Object source = test.getSource().orElse(null);
                String owner = source instanceof MethodSource ? ((MethodSource) source).getClassName() : null;
                return owner == null || owner.equals(tests.getName()) ? name : name + "(" + owner + ")";
            }
        });
    }
}
