analyzers:
- syntax
audit:
  raters:
  - first
  - second
models:
  m:
    agent: command
    command: '

      body=''{"messages": [{"role": "user", "content": "Hello"}]}''

      head=''POST /v1/chat/completions HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length:
      %s\r\n\r\n''

      address=${OPENAI_BASE_URL#http://}

      printf "$head%s" "$OPENAI_API_KEY" ${#body} "$body" | socat -t 60 - "TCP:${address%/v1},shut-none"

      case "$(cat)" in

      *MEND*) sed -i s/1/5/ src/main/java/B.java;;

      esac

      '
    endpoint: http://model.invalid/v1
    failure_statuses:
    - 1
    model: scripted
projects:
  p:
    issues:
      file: issues.jsonl
    repository: clone
