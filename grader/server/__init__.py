"""The class server: hidden checks for enrolled students, and review for staff.

`running` starts it. A request passes `middleware` and `auth` on its way to one of the `routes`.
`uploads` stores work, `queue` grades it, and `standing` decides what its student may see.
"""
