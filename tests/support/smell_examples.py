"""Code with each smell, and code that only resembles it. Every secret here is made up."""

# By kind and language: the examples that have the smell, and those that have none at all.
PYTHON = {
    "hardcoded_secret": (
        [
            'password = "q8Zr41vK"',
            "DB_PASSWD='q8Zr'",
            'self.client_secret: str = "q8Zr41vK"',
            'SECRET_KEY: Final = b"q8Zr41vK"',
            'connect(user, api_key="q8Zr41vK")',
            'settings["auth_token"] = "q8Zr41vK"',
            'headers = {"X-Api-Key": "q8Zr41vK"}',
            'password = (\n    "q8Zr41vK"\n)',
        ],
        [
            'password = "q8Z"',
            'password = os.environ["PASSWORD"]',
            'password == "q8Zr41vK"',
            'password_field = "q8Zr41vK"',
            'password = f"{prefix}q8Zr"',
            'api_key = "your-api-key"',
            'api_key = "<key>"',
            'password = "changeme"',
            'password = "********"',
            'secret = "${SECRET}"',
            'secret = "S3_SECRET_V2"',
            'PASSWORD = "password"',
            'labels = {"Enter your password": "Kennwort"}',
        ],
    ),
    "sql_injection": (
        [
            'cursor.execute(f"SELECT * FROM t WHERE id = {key}")',
            'cursor.execute("SELECT * FROM t WHERE id = " + key)',
            'cursor.execute("SELECT * FROM t WHERE id = %s" % key)',
            'cursor.executemany("INSERT INTO {} VALUES (?)".format(table), rows)',
            'db.query(\n    "SELECT * "\n    f"FROM {table}"\n)',
            'cursor.execute(f"""\n    SELECT * FROM {table}\n""")',
            "cursor.execute(select + condition)",
            "cursor.execute(TEMPLATE.format(table))",
        ],
        [
            'cursor.execute("SELECT * FROM t WHERE id = %s", (key,))',
            'cursor.execute("SELECT * FROM t WHERE id = ?", [key + 1])',
            'cursor.execute("SELECT * " + "FROM t")',
            'cursor.execute(f"SELECT {{1}}")',
            "cursor.execute(statement)",
            "pages.query(page + 1)",
        ],
    ),
    "command_injection": (
        ["os.system(command)", "subprocess.run(\n    command, shell=True\n)"],
        ['subprocess.run(["ls", path])', "run(command, shell=False)", "platform.system()"],
    ),
    "code_injection": (
        ["eval(text)", "exec(code, scope)", "value = 1 + eval(text)"],
        ["ast.literal_eval(text)", "model.eval()", "def eval(self): ...", "app.exec()"],
    ),
    "deserialization": (
        [
            "pickle.loads(data)",
            "pickle.load(file)",
            "yaml.load(file)",
            "yaml.load(file, Loader=yaml.Loader)",
            "pair = yaml.load(one), yaml.load(other, SafeLoader)",
        ],
        [
            "yaml.safe_load(file)",
            "yaml.load(file, Loader=yaml.SafeLoader)",
            "yaml.load(\n    open(join(home(), name)),\n    Loader=CSafeLoader,\n)",
            "pickle.dumps(value)",
            "json.loads(data)",
        ],
    ),
    "weak_cryptography": (
        [
            "hashlib.md5(data)",
            "sha1(data).hexdigest()",
            'hashlib.new("md5")',
            "hmac.new(key, data, hashlib.sha1)",
            "DES.new(key)",
            "AES.new(key, AES.MODE_ECB)",
        ],
        [
            "hashlib.sha256(data)",
            'hashlib.new("sha512")',
            "hashlib.md5(str(a).encode(), usedforsecurity=False)",
            'hashlib.new("md5", text.encode(), usedforsecurity=False)',
            "AES.new(key, AES.MODE_GCM)",
            "def md5(self): ...",
            'columns = ["md5", "sha1"]',
        ],
    ),
    "cross_site_scripting": (
        ["mark_safe(comment)", 'mark_safe(f"<b>{name}</b>")'],
        ['mark_safe("<br>")', "escape(comment)", "document.write(file)"],
    ),
    "path_traversal": (
        ['open(f"/srv/{name}")', 'open("/srv/" + name, "rb")', "open(folder + name)"],
        ['open("notes.txt")', "open(path)", 'open(path, "r" + mode)', 'browser.open(site + "/a")'],
    ),
}
SCRIPT = {
    "hardcoded_secret": (
        [
            'const password = "q8Zr41vK";',
            "const client = { apiKey: 'q8Zr41vK' };",
            "this.authToken = `q8Zr41vK`;",
        ],
        [
            "const password = process.env.PASSWORD;",
            'if (password === "q8Zr41vK") {}',
            'const apiKey = "YOUR_API_KEY";',
            "const apiKey = `key-${suffix}`;",
            'const shown = visible ? password : "hidden";',
            'const errors = { password: "Must be longer" };',
            'const routes = { resetPassword: "/account/reset" };',
        ],
    ),
    "sql_injection": (
        [
            "db.query(`SELECT * FROM t WHERE id = ${key}`);",
            "db.query(`\n  SELECT * FROM t\n  WHERE id = ${key}`);",
            "db.execute('SELECT * FROM t WHERE id = ' + key);",
        ],
        [
            'db.query("SELECT * FROM t WHERE id = $1", [key]);',
            "db.query(`\n  SELECT * FROM t`);",
            "db.query(`SELECT '\\${key}'`);",
            "db.query(sql`SELECT * FROM t WHERE id = ${key}`);",
            "document.querySelector(`#${key}`);",
        ],
    ),
    "command_injection": (
        [
            "child_process.exec(command);",
            'require("child_process").execSync(command);',
            "exec(`ls ${path}`, (error) => {});",
            "const out = dry ? execSync(command) : null;",
            "spawn(command, { shell: true });",
        ],
        [
            "pattern.exec(text);",
            "/a+/.exec(text);",
            'execFile("ls", [path]);',
            "function exec(command) {}",
            "class A { exec(command) {} }",
        ],
    ),
    "code_injection": (
        ["eval(text);", "const value = trusted ? eval(text) : null;", "new Function(text)();"],
        ['page.$eval("a", read);', "redis.eval(script);", "class A { eval(node) {} }"],
    ),
    "deserialization": (
        ["serialize.unserialize(cookie);"],
        ["JSON.parse(text);", "yaml.load(text);", "function unserialize(text) {}"],
    ),
    "weak_cryptography": (
        [
            'crypto.createHash("md5");',
            "createHash('SHA1');",
            'createCipheriv("aes-128-ecb", key, null);',
            'createDecipheriv("des-ede3-cbc", key, iv);',
            'crypto.subtle.digest("SHA-1", data);',
            "CryptoJS.MD5(text);",
        ],
        [
            'crypto.createHash("sha256");',
            'createCipheriv("aes-256-gcm", key, iv);',
            "function md5(text) {}",
        ],
    ),
    "cross_site_scripting": (
        [
            "cell.innerHTML = comment;",
            "cell.innerHTML += `<b>${name}</b>`;",
            'cell.innerHTML = "<b>"\n  + name;',
            "const a = <p dangerouslySetInnerHTML={{ __html: text }} />;",
            "document.write(text);",
        ],
        [
            'cell.innerHTML = "";',
            'cell.innerHTML = "<b>" + "</b>"',
            "cell.textContent = comment;",
            "const text = cell.innerHTML;",
            "if (cell.innerHTML === text) {}",
        ],
    ),
    "path_traversal": (
        ['fs.readFileSync("/srv/" + name);', "await readFile(`${folder}/${name}`);"],
        ['fs.readFileSync("notes.txt");', "readFile(path);", 'window.open(site + "/a");'],
    ),
}
JAVA = {
    "hardcoded_secret": (
        ['static final String API_KEY = "q8Zr41vK";', 'String password =\n    "q8Zr41vK";'],
        [
            'String password = System.getenv("PASSWORD");',
            'String password = "";',
            'String PASSWORD = "spring.datasource.password";',
            'String CLIENT_SECRET = "clientSecret";',
            'String secret = "dummy-value";',
        ],
    ),
    "sql_injection": (
        [
            'statement.executeQuery("SELECT * FROM t WHERE id = " + key);',
            'connection.prepareStatement("SELECT * "\n    + "FROM " + table);',
            'statement.execute(String.format("DROP TABLE %s", table));',
            'manager.createQuery("""\n    FROM %s\n    """.formatted(table));',
        ],
        [
            'connection.prepareStatement("SELECT * FROM t WHERE id = ?");',
            'statement.executeQuery("SELECT * "\n    + "FROM t");',
            "executor.execute(() -> count(a + b));",
        ],
    ),
    "command_injection": (
        ["Runtime.getRuntime().exec(command);", "Runtime.getRuntime()\n    .exec(command);"],
        ['new ProcessBuilder("ls", path).start();', "Runtime.getRuntime().gc();", "task.exec();"],
    ),
    "code_injection": (
        ["scriptEngine.eval(text);", 'manager.getEngineByName("js").eval(text);'],
        ["node.eval(scope);", "int value = eval(node);"],
    ),
    "deserialization": (
        ["new ObjectInputStream(in).readObject();", "new java.beans.XMLDecoder(in);"],
        ["new ObjectOutputStream(out);", "void readObject(ObjectInputStream in) {}"],
    ),
    "weak_cryptography": (
        [
            'MessageDigest.getInstance("MD5");',
            'MessageDigest.getInstance("SHA-1");',
            'Cipher.getInstance("DES/CBC/PKCS5Padding");',
            'Cipher.getInstance("AES/ECB/PKCS5Padding");',
            'Signature.getInstance("SHA1withRSA");',
            "DigestUtils.md5Hex(data);",
        ],
        [
            'MessageDigest.getInstance("SHA-256");',
            'Cipher.getInstance("AES/GCM/NoPadding");',
            'Cipher.getInstance("RSA/ECB/OAEPPadding");',
            "static byte[] md5(byte[] data) throws IOException {}",
        ],
    ),
    "cross_site_scripting": (
        ['response.getWriter().println("<b>" + name + "</b>");'],
        ['response.getWriter().println("<br>");', 'System.out.println("<b>" + name);'],
    ),
    "path_traversal": (
        ['new FileInputStream("/srv/" + name);', 'Files.readString(Path.of(folder + "/" + name));'],
        ['new File("notes.txt");', "new File(path);", 'new FileNotFoundException("No " + name);'],
    ),
}
EXAMPLES = {"py": PYTHON, "js": SCRIPT, "ts": SCRIPT, "java": JAVA}
# What turns code into words.
MENTIONS = {
    "py": ["# {}", "x = 1  # {}", 'def f():\n    """Never\n\n    {}\n    """', "x = '''{} '''"],
    "js": ["// {}", "/* {} */", "/**\n * {}\n */", "const x = `{}`;"],
    "java": ["// {}", "/* {} */", "/**\n * {}\n */", 'String x = """\n{}\n""";'],
}
MENTIONS["ts"] = MENTIONS["js"]
