analyzers:
- syntax
- ruff
audit:
  raters: &id001
  - first
  - second
  size: 3
field:
  agents:
    synthetic-agent:
      author: synthetic-agent
  calibration:
    raters: *id001
    size: 2
  debt:
  - syntax
  repositories:
    pulls: pulls
models:
  chat:
    agent: command
    api: chat
    api_key_env: SCRIPTED_KEY
    chain: true
    command: '

      body=''{"messages": [{"role": "user", "content": "Hello"}]}''

      head=''POST /v1/chat/completions HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length:
      %s\r\n\r\n''

      address=${OPENAI_BASE_URL#http://}

      printf "$head%s" "$OPENAI_API_KEY" ${#body} "$body" | socat -t 60 - "TCP:${address%/v1},shut-none"

      printf ''debt = 1  # TODO\n'' >> shop/shared.py'
    endpoint: http://model.invalid/v1
    model: scripted-chat
  messages:
    agent: command
    api: messages
    api_key_env: SCRIPTED_KEY
    chain: false
    command: '

      body=''{"max_tokens": 9, "messages": [{"role": "user", "content": "Hello"}]}''

      head=''POST /v1/messages HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length:
      %s\r\n\r\n''

      address=${ANTHROPIC_BASE_URL#http://}

      printf "$head%s" "$ANTHROPIC_API_KEY" ${#body} "$body" | socat -t 60 - "TCP:${address%/v1},shut-none"

      printf ''debt = 1  # TODO\n'' >> shop/shared.py'
    endpoint: http://model.invalid/v1
    extra_body: &id002 {}
    model: scripted-messages
    sampling:
      top_p: null
  responses:
    agent: command
    api: responses
    api_key_env: SCRIPTED_KEY
    chain: false
    command: '

      body=''{"input": "Hello"}''

      head=''POST /v1/responses HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length:
      %s\r\n\r\n''

      address=${OPENAI_BASE_URL#http://}

      printf "$head%s" "$OPENAI_API_KEY" ${#body} "$body" | socat -t 60 - "TCP:${address%/v1},shut-none"

      printf ''debt = 1  # TODO\n'' >> shop/shared.py'
    endpoint: http://model.invalid/v1
    extra_body: *id002
    model: scripted-responses
    sampling:
      temperature: null
      top_p: null
projects:
  p:
    issues:
      file: issues.jsonl
    repository: clone
verify: compile
