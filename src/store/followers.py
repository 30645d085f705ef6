"""How far a follower has read the log, and which users it had to leave behind."""

from dataclasses import dataclass

from .database import Reader, Write


@dataclass(frozen=True)
class Progress:
    follower: str

    def position(self, reader: Reader) -> int:
        return reader.value("SELECT position FROM followers WHERE name = ?", [self.follower]) or 0

    def position_for(self, reader: Reader, uid: str) -> int:
        sql = (
            "SELECT coalesce((SELECT position FROM parked WHERE follower = ? AND uid = ?),"
            " (SELECT position FROM followers WHERE name = ?), 0)"
        )
        return int(reader.value(sql, (self.follower, uid, self.follower)))

    def parked(self, reader: Reader) -> dict[str, str]:
        """The reason, by uid."""
        sql = "SELECT uid, reason FROM parked WHERE follower = ? ORDER BY uid"
        return dict(reader.query(sql, [self.follower]))

    def advance(self, position: int) -> Write:
        sql = (
            "INSERT INTO followers VALUES (?, ?)"
            " ON CONFLICT (name) DO UPDATE SET position = excluded.position"
        )
        return sql, (self.follower, position)

    def park(self, uid: str, position: int, reason: str) -> Write:
        """A user who is parked already keeps their earlier position."""
        sql = (
            "INSERT INTO parked SELECT ?, uid, ?, ? FROM chains WHERE uid = ?"
            " ON CONFLICT (follower, uid) DO UPDATE SET reason = excluded.reason"
        )
        return sql, (self.follower, position, reason, uid)

    def release(self, uid: str) -> Write:
        return "DELETE FROM parked WHERE follower = ? AND uid = ?", (self.follower, uid)


def active_users(reader: Reader, after: int, through: int) -> dict[str, int]:
    """The last position of each user who has events in the span."""
    sql = "SELECT uid, max(position) FROM events WHERE position > ? AND position <= ? GROUP BY uid"
    return dict(reader.query(sql, (after, through)))
