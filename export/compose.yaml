# First: tfs2f export general --format saved_model -o export/served
services:
  tfs2f:
    image: tensorflow/serving:2.19.1
    command:
      - --model_config_file=/config/models.config
      - --enable_batching=true
      - --batching_parameters_file=/config/batching.config
    # TF Serving has no authentication, so only this machine may reach it.
    ports:
      - "127.0.0.1:8500:8500" # gRPC
      - "127.0.0.1:8501:8501" # REST
    volumes:
      - ${TFS2F_SERVED:-./served}:/models/tfs2f:ro
      - ./models.config:/config/models.config:ro
      - ./batching.config:/config/batching.config:ro
    restart: unless-stopped
