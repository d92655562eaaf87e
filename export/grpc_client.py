"""One sketch through TF Serving's gRPC port: `grpc_client.py SKETCH PHOTO.png`."""

import argparse
import sys
from pathlib import Path

import grpc
import tensorflow as tf
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sketch", type=Path)
    parser.add_argument("photo", type=Path)
    parser.add_argument("--server", default="localhost:8500")
    options = parser.parse_args()

    request = predict_pb2.PredictRequest()
    request.model_spec.name = "tfs2f"
    request.inputs["sketch_bytes"].CopyFrom(tf.make_tensor_proto([options.sketch.read_bytes()]))
    with grpc.insecure_channel(options.server) as channel:
        answer = prediction_service_pb2_grpc.PredictionServiceStub(channel).Predict(request, 60)
    if error := answer.outputs["error"].string_val[0]:
        sys.exit(error.decode())
    with options.photo.open("xb") as file:
        file.write(answer.outputs["photo_bytes"].string_val[0])
    print(options.photo)
