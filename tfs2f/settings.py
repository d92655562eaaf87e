"""The base of all training settings: frozen, checked, and strict about unknown names."""

from pathlib import Path
from typing import Annotated, Any, Self

import pydantic

from tfs2f.errors import Tfs2fError

Share = Annotated[float, pydantic.Field(ge=0, lt=1)]


class Settings(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Any, source: Path | str) -> Self:
        try:
            return cls.model_validate(values)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "its content"
            raise Tfs2fError(f"{source} is not valid at {place}: {first['msg']}.") from error
