"""Issues from the tables that trackers export."""

from datetime import datetime

import pyarrow as pa
import pyarrow.parquet
import pytest
from issue_exports import SAVED_AGAIN, at, cells

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.issues.file import read_issues
from agentdebt.replay.issues.files.config import Columns, IssueFileKeys

JIRA = '''\
Summary,Issue key,Issue id,Issue Type,Status,Resolution,Created,Resolved,Labels,Labels,Description
"Caf\xe9, twice",CLI-10,5001,Bug,Closed,Fixed,10/Jan/19 13:42,12/Jan/19 1:05 PM,easy,parser,"One;
key|title|type
""two"""
NaN,CLI-2,5002,Task,Reopened,Fixed,11/Feb/19 09:05,,,,Plain
Third,CLI-3,5003,Bug,Shipped,Won't Fix,25/Mar/19 00:10,26/Mar/19 12:10 AM,,docs,
'''
SQUAD = """\
id,project_name,issue_id,title,body,state,labels,is_pull_request
0,apache#commons-cli,CLI-1,First,nan,Closed,"['a b', 'c']",nan
1,google#gson,7.0,Second,Text,closed,[],False
2,apache#commons-cli,8,Bump,Text,closed,nan,True
3,google#gson,9,Third,,open,,False
4,google#gson,10,Fourth,Text,nan,,False
"""


@pytest.mark.parametrize("save", [str, *SAVED_AGAIN.values()], ids=["as is", *SAVED_AGAIN])
def test_jiras_csv_however_it_was_saved(read, save, warnings):
    issues = read(save(JIRA))
    assert cells(issues, "issue", "title", "description", "type", "labels") == [
        ("CLI-10", "Caf\xe9, twice", 'One;\nkey|title|type\n"two"', "Bug", ["easy", "parser"]),
        ("CLI-2", "NaN", "Plain", "Task", []),
        ("CLI-3", "Third", None, "Bug", ["docs"]),
    ]
    assert cells(issues, "created", "closed", "resolution", "skipped", "problem") == [
        (at(2019, 1, 10, 13, 42), at(2019, 1, 12, 13, 5), "Fixed", None, None),
        (at(2019, 2, 11, 9, 5), None, "Fixed", "open", None),
        (at(2019, 3, 25, 0, 10), at(2019, 3, 26, 0, 10), "Won't Fix", None, None),
    ]
    assert not warnings()


def test_joined_exports_keep_their_own_headers(read):
    first = "Issue key,Summary,Labels,Labels,Status\nA-1,One,x,y,Closed\n"
    second = "\ufeffSummary,Issue key,Status,Labels,Description\nTwo,A-2,Open,z,Text\n"
    assert cells(read(first + second), "labels", "skipped", "description", "place") == [
        (["x", "y"], None, None, "issues.csv, line 2"),
        (["z"], "open", "Text", "issues.csv, line 4"),
    ]


def test_a_huge_cell(read):
    text = "a line, of a log\n" * 50_000
    assert read(f'key,title,description\n1,t,"{text}"\n')[0]["description"] == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (JIRA[: JIRA.index("key|")], "line 2: a quoted cell of this row does not end"),
        (JIRA[: JIRA.index(",Won't")], r"line 6: .* \(cells: 5, columns: 11\)"),
        (JIRA.replace("Third", "Third, too"), r"line 6: .* \(cells: 12, columns: 11\)"),
        (JIRA.replace("NaN", '"NaN" is odd'), "line 5: a quoted cell"),
        (JIRA.replace("CLI-2", ""), "line 5: this row names no issue; give it `issue_key`$"),
        (JIRA.replace("Issue key", "Parent"), "`Issue id` is an internal number.*`Summary`, `Par"),
        (JIRA.replace("Issue key", "Project name"), "no column holds the issue's key"),
        (JIRA.replace("Issue id", "Summary"), "line 2: the column `summary` is there twice"),
        (JIRA.replace("CLI-2", "IO-2"), r"several .* \(cli, io\); pick one with `repo`"),
        ("Issue key,Status,Txt\nA-1,Done,x\n", "title or description. Did you mean `Txt`"),
        ("Issue key,Summary,Status\nA-1,x,Open\n", r"no closed issue \(open: 1, pull requests: 0"),
        ("Issue key,Summary,Status\nA-1,x,Shipped\n", "line 2: .*`Shipped`.*`closed_statuses"),
        ("Issue key,Summary\n", "holds no issues"),
    ],
)
def test_a_csv_that_could_be_misread_is_refused(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


def test_a_jira_project_is_picked_by_key_prefix_or_column(read):
    text = "Issue key,Summary,Project name\nCLI-1,a,Commons CLI\nIO-1,b,Commons IO\n"
    assert cells(read(text, repo="io"), "issue") == [("IO-1",)]
    assert cells(read(text, repo="Commons CLI"), "issue") == [("CLI-1",)]


def test_absent_columns_get_one_warning(read, warnings):
    issues = read("Issue key,Description\nA-1,One\nA-2,Two\n")
    assert cells(issues, "title", "description", "skipped", "problem") == [
        (None, "One", None, None),
        (None, "Two", None, None),
    ]
    (warning,) = warnings()
    assert "`Summary`" in warning
    assert "every issue counts as closed" in warning


@pytest.mark.parametrize(
    ("header", "row", "settings", "skipped"),
    [
        ("Status,Resolution", "In Review,", {}, "open"),
        ("Status,Resolution", "In Review,Unresolved", {}, "open"),
        ("Status,Status Category", "Live,Done", {}, None),
        ("Status,Resolved", "Live,2020-01-01", {}, None),
        ("Status,Type", "Live,Bug", {"closed_statuses": ["live"]}, None),
        ("Status,Type", "Resolved,Bug", {"closed_statuses": ["Done"]}, "open"),
        ("closed,stateReason", "false,REOPENED", {}, "open"),
        ("closed,stateReason", "true,", {}, None),
        ("state,type", "closed,Pull Request", {}, "pull_request"),
        ("state,url", "merged,https://github.com/a/b/pull/1", {}, "pull_request"),
    ],
)
def test_what_counts_as_closed(tmp_path, header, row, settings, skipped):
    (tmp_path / "issues.csv").write_text(f"number,title,{header}\n1,t,{row}\n")
    (issue,) = read_issues(tmp_path / "issues.csv", reading=IssueFileKeys(**settings))
    assert (issue["skipped"], issue["problem"]) == (skipped, None)


def test_pull_requests_in_a_users_own_list_count_until_their_column_is_named(read, warnings):
    rows = [{"key": n, "title": "t", "body": "b", "is_pull_request": n == 2} for n in (1, 2)]
    assert cells(read(rows, "own.json"), "skipped") == [(None,), (None,)]
    assert "pull requests (1) count as issues" in warnings()[0]
    named = read(rows, "own.json", columns=Columns(pull_request="is_pull_request"))
    assert cells(named, "skipped") == [(None,), ("pull_request",)]


def dated(*dates):
    return "key,title,body,created\n" + "".join(f'{n},t,b,"{d}"\n' for n, d in enumerate(dates))


@pytest.mark.parametrize(
    "spelling",
    [
        *("2017-02-16T16:26:00.000+0100", "2017-02-16 15:26", "2017-02-16 15:26:00 UTC"),
        *("16/Feb/17 15:26", "16/FEB/2017 3:26 pm", "16/02/2017 15:26", "16.02.2017 15:26:00"),
        *("2/16/17 3:26\u202fPM", "2017/02/16 15:26", "February 16, 2017, 3:26 PM"),
        *("Thu, 16 Feb 2017 10:26:00 -0500", "1487258760000", "1487258760"),
    ],
)
def test_spellings_of_a_date(read, spelling):
    assert read(dated(spelling))[0]["created"] == at(2017, 2, 16, 15, 26)


@pytest.mark.parametrize(
    ("other", "order", "expected"),
    [
        ("13/02/2017", None, at(2017, 2, 1)),
        ("02/13/2017", None, at(2017, 1, 2)),
        ("03/03/2017", "day_first", at(2017, 2, 1)),
        ("03/03/2017", "month_first", at(2017, 1, 2)),
    ],
)
def test_a_later_date_or_the_setting_settles_day_and_month(read, other, order, expected):
    assert read(dated("01/02/2017", other), date_order=order)[0]["created"] == expected


@pytest.mark.parametrize(
    ("dates", "order", "message"),
    [
        (["03/03/2017", "01/02/2017"], None, "line 3: .*`01/02/2017`.*`date_order: day_first`"),
        (["13/02/2017", "02/13/2017", "01/02/2017"], None, "line 4: .*`date_order"),
        (["17/02/16"], None, "line 2: .*`date_order"),
        (["13/02/2017"], "month_first", "line 2: .*contradicts `date_order: month_first`"),
    ],
)
def test_day_and_month_are_never_guessed(read, dates, order, message):
    with pytest.raises(UserError, match=message):
        read(dated(*dates), date_order=order)


def test_an_unreadable_date_is_missing_and_reported_once(read, warnings):
    issues = read(dated("43516", "31/Feb/19", "10/Jan/19 13:42 EST"))
    assert cells(issues, "created") == [(None,)] * 3
    (warning,) = warnings()
    assert "line 2: `43516` is no date" in warning


@pytest.mark.parametrize("indexed", [False, True])
def test_squads_issues(read, indexed, warnings):
    columns = "issue", "description", "labels", "skipped", "problem", "place"
    assert cells(read(SQUAD, repo="apache#commons-cli", indexed=indexed), *columns) == [
        ("8", "Text", [], "pull_request", None, "issues.csv, line 4"),
        ("CLI-1", None, ["a b", "c"], None, None, "issues.csv, line 2"),
    ]
    assert cells(read(SQUAD, repo="Google/gson", indexed=indexed), *columns) == [
        ("10", "Text", [], None, "the row's status is blank; fill it in", "issues.csv, line 6"),
        ("7", "Text", [], None, None, "issues.csv, line 3"),
        ("9", None, [], "open", None, "issues.csv, line 5"),
    ]
    assert not warnings()
    with pytest.raises(UserError, match=r"gsno \(found: apache/commons-cli, google/gson\)"):
        read(SQUAD, repo="google#gsno", indexed=indexed)
    read(SQUAD + "5,nan,11,Lost,,closed,,\n", repo="google#gson", indexed=indexed)
    assert "name no project are left out (1)" in warnings()[0]


def test_columns_of_other_names(read):
    text = "Export\nOwner,Ticket,Headline,Phase\na#b,1,One,closed\nc#d,2,Two,closed\na#b,3,x,open\n"
    names = {"repo": "owner", "key": "TICKET", "title": "Headline", "status": "Phase"}
    issues = read(text, repo="a/b", columns=names)
    assert cells(issues, "issue", "title", "skipped") == [("1", "One", None), ("3", "x", "open")]
    with pytest.raises(UserError, match=r"mean `Headline`.*`Owner`, `Ticket`, `Headline`, `Phase`"):
        read(text, repo="a/b", columns=names | {"title": "headlines"})


def test_doubts_about_squads_unknown_columns(read, warnings):
    read("project_name,issue_id,title,body,state\na#b,546672197,t,b,closed\n")
    assert ["internal ids" in warning for warning in warnings()].count(True) == 1
    assert ["marking pull requests" in warning for warning in warnings()].count(True) == 1


@pytest.mark.parametrize(
    "header",
    ['"Bug ID","Status","Resolution","Summary"', "bug_id,bug_status,resolution,short_desc"],
)
def test_bugzillas_list(read, header):
    issues = read(f'{header}\n45678,RESOLVED,FIXED,First\n45679,ASSIGNED," ---",Second\n')
    assert cells(issues, "issue", "title", "resolution", "skipped") == [
        ("45678", "First", "FIXED", None),
        ("45679", "Second", None, "open"),
    ]


def test_parquet_in_swe_benchs_shape(read, tmp_path):
    columns = {
        "repo": ["acme/x", "acme/y", "acme/x"],
        "instance_id": ["acme__x-1", "acme__y-1", "acme__x-2"],
        "base_commit": ["a1", "b2", None],
        "patch": [b"diff", b"diff", None],
        "problem_statement": ["Title\nBody"] * 3,
        "created_at": [datetime(2020, 1, 2)] * 3,
    }
    pyarrow.parquet.write_table(pa.table(columns), tmp_path / "test-00000")
    issues = read(None, "test-00000", repo="acme/x")
    assert cells(issues, "issue", "title", "patch", "created", "problem") == [
        ("acme__x-1", "Title", "diff", at(2020, 1, 2), None),
        ("acme__x-2", "Title", None, at(2020, 1, 2), "the row has no `base_commit`; add it"),
    ]


def test_an_issue_given_twice(read):
    text = "key,title,status\nA-1,t,Done\nA-2,t,Open\nA-1,t,Done\na-2,t,Done\n"
    assert cells(read(text), "issue", "skipped", "problem") == [
        ("A-1", None, None),
        ("A-2", None, "issues.csv, line 5 gives the same issue differently; keep one"),
    ]
