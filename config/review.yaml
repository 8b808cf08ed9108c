# The Review paper's study, as far as the paper describes it. We have NOT run it;
# docs/method/validation.md gives the results that we do have.
title: Retrieval-augmented review of Home Assistant

review:
  corpus:
    - file: ../clones/crc-py-dataset/data/manual  # from github.com/busraicoz/crc-py-dataset
    - {file: ../clones/crc-py-dataset/data, model_labelled: true}
    - github: home-assistant/core  # with a token in GITHUB_TOKEN
  labeller: {method: linear_svc}  # This line and the next replace our defaults with the paper's.
  router: vote
  test: {repository: home-assistant/core, size: 1625}
  models:  # at Ollama, started with OLLAMA_CONTEXT_LENGTH=4096 or more
    qwen: {model: "qwen2.5-coder:32b", endpoint: "http://localhost:11434/v1"}
    mistral: {model: "mistral:7b-instruct", endpoint: "http://localhost:11434/v1"}
    codestral: {model: "codestral:22b", endpoint: "http://localhost:11434/v1"}
    deepseek: {model: "deepseek-coder:33b", endpoint: "http://localhost:11434/v1"}
    codellama: {model: "codellama:13b", endpoint: "http://localhost:11434/v1"}
    phi: {model: "phi3:mini", endpoint: "http://localhost:11434/v1"}
  routing: {documentation: mistral, default: qwen}
  judge: {model: "llama3:70b", endpoint: "http://localhost:11434/v1"}
  calibration: {raters: 3, labels: labels/review}
